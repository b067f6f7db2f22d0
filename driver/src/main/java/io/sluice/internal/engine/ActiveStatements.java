package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one connection that wait, run or stream. A superclass of {@link Session}, so
 * that a request allocates no object for it.
 *
 * <p>One thread uses a connection at a time, but any may cancel or close it, and the timer looks at
 * its executions. The usual one execution is kept in {@link #current}; streams, and the statements
 * of further threads, are in {@link #others}, which is copied on each change and is null while
 * empty.
 */
public abstract sealed class ActiveStatements permits Session {
  private static final AtomicReferenceFieldUpdater<ActiveStatements, @Nullable Execution> CURRENT =
      AtomicReferenceFieldUpdater.newUpdater(ActiveStatements.class, Execution.class, "current");

  @SuppressWarnings({"rawtypes", "unchecked"}) // A class literal has no type arguments.
  private static final AtomicReferenceFieldUpdater<ActiveStatements, @Nullable List<Execution>>
      OTHERS =
          (AtomicReferenceFieldUpdater)
              AtomicReferenceFieldUpdater.newUpdater(ActiveStatements.class, List.class, "others");

  private static final AtomicReferenceFieldUpdater<ActiveStatements, @Nullable ReentrantLock>
      CONNECTION_LOCK =
          AtomicReferenceFieldUpdater.newUpdater(
              ActiveStatements.class, ReentrantLock.class, "connectionLock");

  /** The most results of one connection that hold a slot. */
  private static final int MAX_STREAMS = 8;

  private volatile @Nullable Execution current;
  private volatile @Nullable List<Execution> others;
  private volatile @Nullable ReentrantLock connectionLock;

  ActiveStatements() {}

  void add(Execution execution) {
    if (!CURRENT.compareAndSet(this, null, execution)) {
      changeOthers(execution, true);
    }
  }

  boolean hasCurrent() {
    return current != null;
  }

  boolean hasAny() {
    return current != null || others != null;
  }

  /** Frees the slots of the connection's streams. */
  public void endStreams() {
    if (others != null) {
      others().forEach(Execution::endStream);
    }
  }

  /**
   * Does {@code Statement.cancel}: ends the statement's wait, or else tells the driver.
   *
   * @param real the driver's statement; null while its connection is given back
   */
  public void cancel(StatementHandle work, @Nullable Statement real) throws SQLException {
    Execution cancelled = null;
    for (Execution execution : executions()) {
      if (execution.isExecuting(work)) {
        execution.stop(CancelRequest.Source.APPLICATION, "the statement was cancelled");
        cancelled = execution;
      }
    }
    connectionLock().lock();
    try {
      Statement target = cancelled == null ? real : cancelled.started();
      if (target != null) {
        target.cancel();
      }
    } finally {
      connectionLock().unlock();
    }
  }

  /** Called once {@link StatementHandle#wasClosed} is true, before the driver is told. */
  public void closing(StatementHandle work) {
    if (hasAny()) {
      for (Execution execution : executions()) {
        if (execution.isExecuting(work)) {
          execution.wake();
        }
      }
    }
  }

  /** Has the statements of further threads look again at what they wait for. */
  void wakeOthers() {
    Execution usual = current;
    if (others != null || (usual != null && usual.thread != Thread.currentThread())) {
      wakeAll();
    }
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

  /**
   * Keeps an execution that outlives its {@code execute} call. Past {@link #MAX_STREAMS} it takes
   * the place of the latest, since an application that never closes its results reads only the
   * outer loops and the newest.
   */
  void keep(Execution execution) {
    if (current == execution) {
      List<Execution> earlier = others();
      if (earlier.size() >= MAX_STREAMS) {
        earlier.get(earlier.size() - 1).endStream();
      }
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
   * Held by whoever acts on the real connection outside a statement: to cancel or to give it back.
   * MySQL and MariaDB aim a cancel at whatever the connection runs when it arrives, so the next
   * statement waits for this lock. Most sessions never need one.
   */
  public ReentrantLock connectionLock() {
    if (connectionLock == null) {
      CONNECTION_LOCK.compareAndSet(this, null, new ReentrantLock());
    }
    return requireNonNull(connectionLock);
  }

  @SuppressWarnings("LockNotBeforeTry") // Nothing happens under the lock.
  void awaitCancel() {
    ReentrantLock lock = connectionLock;
    if (lock != null && lock.isLocked()) {
      lock.lock();
      lock.unlock();
    }
  }

  void wakeAll() {
    if (hasAny()) {
      for (Execution execution : executions()) {
        execution.wake();
      }
    }
  }

  /** Applies the time limits, and returns the time until the next one. */
  long visitAll(long now) {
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
