package io.sluice.internal.queueing;

import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What the database of one pool or URL has said of locked tables. It is asked in the background.
 * Any thread may call any method.
 */
public final class TableLocks {
  /** Asks the database. */
  public interface Asker {
    /** Throws if there is no answer. */
    boolean isATableLocked() throws SQLException;
  }

  /**
   * A question that takes this long may be lost in the network, and no longer holds up the next.
   */
  private static final long LOST_NANOS = 30_000_000_000L;

  private record Question(long askedAt, CompletableFuture<@Nullable Void> answered) {}

  private final Clock clock;
  private final Asker asker;
  private final AtomicReference<@Nullable Question> latest = new AtomicReference<>();

  /** When the database last said that a table was locked. */
  private volatile @Nullable Long lockedAt;

  TableLocks(Clock clock, Asker asker) {
    this.clock = clock;
    this.asker = asker;
  }

  /** Asks, unless the database has been asked since then or has yet to answer. */
  void askUnlessAskedSince(long since) {
    long now = clock.nanoTime();
    Question before = latest.get();
    boolean due =
        before == null
            || (before.askedAt - since < 0
                && (before.answered.isDone() || now - before.askedAt >= LOST_NANOS));
    Question next = new Question(now, new CompletableFuture<>());
    if (due && latest.compareAndSet(before, next)) {
      var unused = ask(next.answered);
    }
  }

  private CompletableFuture<@Nullable Void> ask(CompletableFuture<@Nullable Void> answered) {
    clock.runAsync(
        () -> {
          try {
            if (asker.isATableLocked()) {
              lockedAt = clock.nanoTime();
            }
            answered.complete(null);
          } catch (SQLException | RuntimeException e) {
            Log.get().debug("The database did not say whether a table is locked", e);
            answered.completeExceptionally(e);
          }
        });
    return answered;
  }

  boolean wasLockedSince(long time) {
    Long seen = lockedAt;
    return seen != null && seen - time >= 0;
  }

  /**
   * Runs the task when the latest question has its answer, unless a table was locked since then. A
   * question that failed is asked once more, since runaways may have held the whole pool. With no
   * answer, the task does not run.
   */
  void unlessLockedSince(long time, Runnable task) {
    Question open = latest.get();
    Runnable judge =
        () -> {
          if (!wasLockedSince(time)) {
            task.run();
          }
        };
    if (open == null) {
      judge.run();
    } else {
      var unused =
          open.answered
              .exceptionallyCompose(failed -> ask(new CompletableFuture<>()))
              .thenRun(judge);
    }
  }
}
