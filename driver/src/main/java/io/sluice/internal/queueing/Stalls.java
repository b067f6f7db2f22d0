package io.sluice.internal.queueing;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.usage.Dimension;
import io.sluice.internal.usage.Usage;
import java.util.HashSet;
import java.util.Set;

/**
 * Tells whether most shapes have been slow at once, as in a stall of the database. Any thread may
 * call any method.
 */
final class Stalls {
  private static final long SECOND = 1_000_000_000;
  private static final int MOST_SLOW_SHAPES = 10_000;

  private final Clock clock;
  private final Usage usage;

  /** When each digest was last seen to be unusually slow. */
  private final Cache<String, Long> slow =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_SLOW_SHAPES).build();

  Stalls(Clock clock, Usage usage) {
    this.clock = clock;
    this.usage = usage;
  }

  void sawSlow(String digest, long now) {
    slow.put(digest, now);
  }

  /**
   * The suspect is one of the slow shapes, so it takes a second. Shapes that are always slow have
   * no say.
   */
  boolean wereMostSlow(long since, long timeout) {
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
