package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.routing.Profile;
import io.sluice.internal.routing.Requester;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Tariff;
import io.sluice.internal.sql.Read;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.SqlCache;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What Sluice knows of one connection.
 *
 * <p>One thread uses a connection at a time, but any may cancel or close it, and the timer looks at
 * its executions. The usual one execution is kept in {@link #current}; streams, and the statements
 * of further threads, are in {@link #others}, which is copied on each change and is null while
 * empty.
 */
public final class Session {
  private static final AtomicReferenceFieldUpdater<Session, @Nullable Execution> CURRENT =
      AtomicReferenceFieldUpdater.newUpdater(Session.class, Execution.class, "current");

  @SuppressWarnings({"rawtypes", "unchecked"}) // A class literal has no type arguments.
  private static final AtomicReferenceFieldUpdater<Session, @Nullable List<Execution>> OTHERS =
      (AtomicReferenceFieldUpdater)
          AtomicReferenceFieldUpdater.newUpdater(Session.class, List.class, "others");

  private static final AtomicReferenceFieldUpdater<Session, @Nullable ReentrantLock> CANCELLING =
      AtomicReferenceFieldUpdater.newUpdater(Session.class, ReentrantLock.class, "cancelling");

  private static final AtomicIntegerFieldUpdater<Session> REGISTERED =
      AtomicIntegerFieldUpdater.newUpdater(Session.class, "registered");

  final Origin origin;
  final Link link;
  final Transaction transaction;
  final int seat = Seats.ofCurrentThread();

  private volatile @Nullable Execution current;
  private volatile @Nullable List<Execution> others;
  private volatile @Nullable ReentrantLock cancelling;
  private volatile boolean closed;
  private Requester initial;
  private Requester requester;
  private @Nullable Thread thread;
  private volatile int registered;
  private boolean passThrough;

  Session(Origin origin, Link link, Requester requester, boolean autoCommit) {
    this.origin = origin;
    this.link = link;
    this.initial = requester;
    this.requester = requester;
    this.transaction = new Transaction(autoCommit);
  }

  public Engine engine() {
    return origin.engine;
  }

  public Database database() {
    return origin.database;
  }

  public Dialect dialect() {
    return origin.database.dialect;
  }

  public SqlCache<Profile> shapes() {
    return origin.database.shapes;
  }

  public Requester requester() {
    return requester;
  }

  /** The role to trust with privileges. A pool's is otherwise known from its first connection. */
  public String verifiedRole() throws SQLException {
    String user = link instanceof PooledLink pooled ? pooled.user() : null;
    return user == null ? requester.role() : user.toLowerCase(Locale.ROOT);
  }

  public void requester(Requester changed) {
    requester = changed;
  }

  /** Takes the result of {@code SET key}, unless it could reach a pool's next borrower. */
  public void set(String key, Requester changed) throws SQLException {
    if (link instanceof DirectLink direct && direct.lender.acceptSet(key)) {
      initial = changed;
    }
    requester = changed;
  }

  /** Forgets what {@code SET} changed. */
  public void resetRequester() {
    requester = initial.withApplication(requester.application());
  }

  /** Whether a {@code SluiceDataSource} above this connection manages its statements now. */
  public boolean passesThrough() {
    return passThrough;
  }

  void passThrough(boolean on) {
    passThrough = on;
  }

  public boolean isClosed() {
    return closed;
  }

  /** Whether a statement has run since the last commit or rollback, outside auto-commit. */
  public boolean inTransaction() {
    return transaction.isOpen();
  }

  /** Whether the real connection carries no transaction, lock or statement. */
  public boolean isAtRest() {
    return transaction.isIdle() && current == null && others == null;
  }

  /** What this connection's statements are charged now. */
  public Tariff tariff() {
    return origin.tariff();
  }

  /** The cost of a statement that will not run; NaN if a connection would have to be waited for. */
  public double estimate(Read<Profile> sql, Route route, Work work, Work.Part part)
      throws SQLException {
    return new Costs(new Execution(this, sql, work, false), route).askWithoutWaiting(part);
  }

  /** Whether some queue asks for costs, and so needs the values of parameters. */
  public boolean asksCosts() {
    return origin.engine.router().asksCosts() && !passThrough;
  }

  /** Starts a statement's way through. The caller must end it: see {@link Execution}. */
  public Execution execution(Read<Profile> sql, Work work, boolean batch) {
    register();
    takeThread();
    Execution execution = new Execution(this, sql, work, batch);
    if (!CURRENT.compareAndSet(this, null, execution)) {
      changeOthers(execution, true);
    }
    return execution;
  }

  /** Called after the driver has changed the mode, which commits. */
  public void autoCommitSet(boolean on) {
    if (on != transaction.autoCommit()) {
      transaction.autoCommit(on);
      transactionEnded();
    }
  }

  /** Called for a call that begins a transaction with no statement, as a savepoint does. */
  public void transactionBegun() {
    transaction.begin();
  }

  /** Called after {@code commit} or {@code rollback}, which drivers refuse under auto-commit. */
  public void transactionEndedByCall() {
    if (!transaction.autoCommit()) {
      transactionEnded();
      followAutoCommit();
    }
  }

  private void transactionEnded() {
    transaction.end();
    endStreams(null);
  }

  /** Frees the slots of a statement's streams, or with null of all of the connection's. */
  public void endStreams(@Nullable Work work) {
    if (others != null) {
      for (Execution execution : others()) {
        if (work == null || execution.work.is(work)) {
          execution.endStream();
        }
      }
    }
  }

  /** Stops what a statement is doing. {@code real} is null if the driver has not seen it yet. */
  public void cancel(Work work, @Nullable Statement real) throws SQLException {
    boolean found = false;
    for (Execution execution : executions()) {
      if (execution.work.is(work)) {
        found = true;
        execution.cancel();
      }
    }
    if (!found && real != null) {
      cancelling().lock();
      try {
        // MariaDB would aim it at whichever statement the connection has gone on to.
        if (executions().isEmpty()) {
          real.cancel();
        }
      } finally {
        cancelling().unlock();
      }
    }
  }

  /** Called once {@link Work#wasClosed} is true, before the driver is told. */
  public void closing(Work work) {
    if (current != null || others != null) {
      for (Execution execution : executions()) {
        if (execution.work.is(work)) {
          execution.wake();
        }
      }
    }
  }

  /** Ends all waits. Call {@link #closed} after the driver has been told. */
  public void closing() {
    closed = true;
    if (current != null || others != null) {
      for (Execution execution : executions()) {
        execution.wake();
      }
    }
  }

  public void closed() {
    transactionEnded();
    if (registered != 0) {
      origin.sessions.remove(this);
      thread = null;
      REGISTERED.lazySet(this, 0); // A lazy connection whose loan was lost can borrow again.
    }
  }

  /** Has the statements of further threads look again at what they wait for. */
  void wakeOthers() {
    Execution usual = current;
    if (others != null || (usual != null && usual.thread != Thread.currentThread())) {
      for (Execution execution : executions()) {
        execution.wake();
      }
    }
  }

  void register() {
    if (registered == 0 && REGISTERED.compareAndSet(this, 0, 1)) {
      origin.register(this);
      if (closed) {
        origin.sessions.remove(this);
      }
    }
  }

  /** Makes this session, with its slots and locks, the current thread's. */
  void takeThread() {
    Thread now = Thread.currentThread();
    if (thread != now) {
      if (Seats.here() != this) {
        ThreadSessions.add(this);
      }
      thread = now;
    }
  }

  boolean belongsToCurrentThread() {
    return thread == Thread.currentThread() && !closed;
  }

  /** Whether the driver is inside a statement of this connection. */
  boolean isRunning() {
    for (Execution execution : executions()) {
      if (execution.phase() == Execution.Phase.RUNNING) {
        return true;
      }
    }
    return false;
  }

  List<Execution> executions() {
    Execution usual = current; // Read first, or one that is becoming a stream could be missed.
    List<Execution> all = new ArrayList<>(others());
    if (usual != null && !all.contains(usual)) {
      all.add(usual);
    }
    return all;
  }

  private List<Execution> others() {
    List<Execution> now = others;
    return now == null ? List.of() : now;
  }

  private void changeOthers(Execution execution, boolean add) {
    List<Execution> before;
    List<Execution> after;
    do {
      before = others;
      after = before == null ? new ArrayList<>(1) : new ArrayList<>(before);
      if (add) {
        after.add(execution);
      } else {
        after.remove(execution);
      }
    } while (!OTHERS.compareAndSet(this, before, after.isEmpty() ? null : after));
  }

  /** Keeps an execution that outlives its {@code execute} call. */
  void keep(Execution execution) {
    if (current == execution) {
      changeOthers(execution, true);
      CURRENT.lazySet(this, null);
    }
  }

  void forget(Execution execution) {
    if (current == execution) {
      CURRENT.lazySet(this, null);
    } else {
      changeOthers(execution, false);
    }
  }

  /**
   * Held while a cancel is on its way. MySQL and MariaDB aim it at whatever the connection runs
   * when it arrives, so the next statement waits for it. Most sessions never need one.
   */
  ReentrantLock cancelling() {
    if (cancelling == null) {
      CANCELLING.compareAndSet(this, null, new ReentrantLock());
    }
    return requireNonNull(cancelling);
  }

  @SuppressWarnings("LockNotBeforeTry") // Nothing happens under the lock.
  void awaitCancel() {
    ReentrantLock lock = cancelling;
    if (lock != null && lock.isLocked()) {
      lock.lock();
      lock.unlock();
    }
  }

  /** Notes a statement that reached the database. */
  void ran(Shape shape, boolean succeeded) {
    if (transaction.ran(shape, succeeded)) {
      endStreams(null);
      followAutoCommit();
    } else if (succeeded && (!shape.has(Trait.MANAGED) || shape.has(Trait.MULTI))) {
      followAutoCommit();
      if (shape.has(Trait.RESETS)) {
        resetRequester();
      }
    }
  }

  /** MySQL, MariaDB and H2 can change the mode by SQL, and H2's BEGIN does until the commit. */
  private void followAutoCommit() {
    Connection real = link.borrowed();
    try {
      if (real != null) {
        autoCommitSet(real.getAutoCommit());
      }
    } catch (SQLException e) {
      transactionEnded(); // The statement closed its own connection, as H2's SHUTDOWN does.
    }
  }

  long tick(long now) {
    if (current == null && link.isLost()) {
      closed();
    }
    long next = Long.MAX_VALUE;
    Execution usual = current;
    if (usual != null) {
      next = Rounds.visit(usual, now);
    }
    if (others != null) {
      for (Execution execution : others()) {
        next = Math.min(next, Rounds.visit(execution, now));
      }
    }
    return next;
  }
}
