package io.sluice.internal.queueing;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.usage.Dimension;
import io.sluice.internal.usage.Usage;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a statement that timed out was only one victim of the database's state: of a locked
 * table, or of a stall in which most shapes are slow. Any thread may call any method.
 */
final class Alibis {
  private static final long SECOND = 1_000_000_000;
  private static final int MOST_SLOW_SHAPES = 10_000;

  private final Clock clock;
  private final Usage usage;

  /** When each digest was last seen to be unusually slow. */
  private final Cache<String, Long> slow =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_SLOW_SHAPES).build();

  /** The latest question about locks. */
  private final AtomicReference<@Nullable Question> latest = new AtomicReference<>();

  /** When the database last said that a table was locked, or failed to answer. */
  private volatile @Nullable Long lockedAt;

  private record Question(long askedAt, CompletableFuture<Boolean> answer) {}

  Alibis(Clock clock, Usage usage) {
    this.clock = clock;
    this.usage = usage;
  }

  void sawSlow(String digest, long now) {
    slow.put(digest, now);
  }

  /**
   * Asks the database in the background, unless it has been asked since then or has yet to answer.
   */
  void askAboutLocks(long since, Callable<Boolean> isATableLocked) {
    Question before = latest.get();
    Question next = new Question(clock.nanoTime(), new CompletableFuture<>());
    if ((before == null || (before.answer.isDone() && before.askedAt - since < 0))
        && latest.compareAndSet(before, next)) {
      clock.runAsync(
          () -> {
            boolean locked = true;
            try {
              locked = isATableLocked.call();
            } catch (Exception e) {
              Log.get().debug("The database did not say whether a table is locked", e);
            } finally {
              if (locked) {
                lockedAt = clock.nanoTime();
              }
              next.answer.complete(locked);
            }
          });
    }
  }

  boolean wasLockedSince(long time) {
    Long seen = lockedAt;
    return seen != null && seen - time >= 0;
  }

  /**
   * Runs the task at once, or when the open question about locks has its answer, unless there is an
   * alibi.
   */
  void unlessExcused(long startedAt, long timeout, Runnable task) {
    Question open = latest.get();
    Runnable judge =
        () -> {
          if (!wasLockedSince(startedAt) && !wereMostSlow(startedAt, timeout)) {
            task.run();
          }
        };
    if (open == null) {
      judge.run();
    } else {
      var unused = open.answer.thenRun(judge);
    }
  }

  /**
   * The suspect is one of the slow shapes, so it takes a second. Shapes that are always slow have
   * no say.
   */
  private boolean wereMostSlow(long since, long timeout) {
    Set<String> slowOnes = new HashSet<>();
    slow.asMap()
        .forEach(
            (digest, seen) -> {
              if (seen - since >= 0) {
                slowOnes.add(digest);
              }
            });
    if (slowOnes.size() < 2) {
      return false;
    }
    // The oldest second of a window may reach back to before the trouble.
    long window = Math.max(1, clock.nanoTime() - since - SECOND);
    long quick =
        usage.last(window, Set.of(Dimension.DIGEST)).by(Dimension.DIGEST).named().stream()
            .filter(
                shape ->
                    shape.calls() > 0
                        && shape.percentile(50) < timeout / 2
                        && !slowOnes.contains(shape.name()))
            .count();
    return slowOnes.size() > quick;
  }
}
