package io.sluice.internal.engine;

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
import java.util.Locale;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** What Sluice knows of one connection. */
public final class Session extends Executions {
  private static final AtomicIntegerFieldUpdater<Session> REGISTERED =
      AtomicIntegerFieldUpdater.newUpdater(Session.class, "registered");

  final ConnectionSource source;
  final Link link;
  final Transaction transaction;
  final int seat = Seats.ofCurrentThread();

  private volatile boolean closed;
  private Requester initial;
  private Requester requester;
  private @Nullable Thread thread;
  private volatile int registered;
  private boolean passThrough;

  Session(ConnectionSource source, Link link, Requester requester, boolean autoCommit) {
    this.source = source;
    this.link = link;
    this.initial = requester;
    this.requester = requester;
    this.transaction = new Transaction(autoCommit);
  }

  public Engine engine() {
    return source.engine;
  }

  public Database database() {
    return source.database;
  }

  public Dialect dialect() {
    return source.database.dialect;
  }

  public SqlCache<Profile> shapes() {
    return source.database.shapes;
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
    return transaction.isIdle() && !hasAny();
  }

  /** What this connection's statements are charged now. */
  public Tariff tariff() {
    return source.tariff();
  }

  /** The cost of a statement that will not run; NaN if a connection would have to be waited for. */
  public double estimate(Read<Profile> sql, Route route, Work work, Work.Part part)
      throws SQLException {
    return new Costs(new Execution(this, sql, work, false), route).askWithoutWaiting(part);
  }

  /** Whether some queue asks for costs, and so needs the values of parameters. */
  public boolean asksCosts() {
    return source.engine.router().asksCosts() && !passThrough;
  }

  /** Starts a statement's way through. The caller must end it: see {@link Execution}. */
  public Execution execution(Read<Profile> sql, Work work, boolean batch) {
    register();
    takeThread();
    Execution execution = new Execution(this, sql, work, batch);
    add(execution);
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

  /** Ends all waits. Call {@link #closed} after the driver has been told. */
  public void closing() {
    closed = true;
    wakeAll();
  }

  public void closed() {
    transactionEnded();
    if (registered != 0) {
      source.sessions.remove(this);
      thread = null;
      REGISTERED.lazySet(this, 0); // A lazy connection whose loan was lost can borrow again.
    }
  }

  void register() {
    if (registered == 0 && REGISTERED.compareAndSet(this, 0, 1)) {
      source.register(this);
      if (closed) {
        source.sessions.remove(this);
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
    if (!hasCurrent() && link.isLost()) {
      closed();
    }
    return visitAll(now);
  }
}
