package io.sluice.internal.cluster;

import java.time.Duration;

/**
 * The times by which a cluster works. They are not settings.
 *
 * @param lease how long Redis keeps the slots of a JVM that has fallen silent
 * @param beat how often a JVM renews its lease, and tries again after a failure
 * @param timeout the longest wait for an answer from Redis
 */
public record Timing(Duration lease, Duration beat, Duration timeout) {
  public static final Timing USUAL =
      new Timing(Duration.ofSeconds(10), Duration.ofSeconds(1), Duration.ofSeconds(1));

  /** Long enough for every JVM that lives to have found Redis again. */
  Duration regroup() {
    return timeout.plus(beat.multipliedBy(2));
  }
}
