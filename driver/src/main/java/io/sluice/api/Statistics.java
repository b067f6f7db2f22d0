package io.sluice.api;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of one set of queues, from {@code Sluice.statistics()}. Counts of refusals are keyed
 * by {@link Refusal.Reason} in lower case, or by {@code bad_value}, and have every key.
 *
 * @param name the settings file, or {@code no settings file}
 * @param failedReloads how many edits of the file were not applied
 * @param queues in name order
 */
public record Statistics(String name, long failedReloads, List<Queue> queues) {
  /** The queue of this name, in any letter case. */
  public Optional<Queue> queue(String queueName) {
    return queues.stream().filter(queue -> queue.name.equalsIgnoreCase(queueName)).findFirst();
  }

  /**
   * One queue. Totals count from its creation in this JVM.
   *
   * @param mode "enforce", "observe" or "off"
   * @param running the statements that it has admitted and that have not ended
   * @param waiting the statements that wait now
   * @param waits how many waits have ended, in a start or a refusal
   * @param waitTime the length of those waits together
   * @param observed null unless the queue is in observe mode, or has been
   */
  public record Queue(
      String name,
      String mode,
      long running,
      long waiting,
      long waits,
      Duration waitTime,
      Map<String, Long> refused,
      @Nullable Observed observed) {}

  /**
   * What a queue would have done, had it been enforced. A statement that would have waited and then
   * timed out counts as both.
   *
   * @param since when the queue entered observe mode, or its settings last changed in that mode
   * @param statements how many the queue would have managed
   * @param peakRunning the most that ran at once
   * @param slowest the shapes with the longest runs, longest first, at most ten
   */
  public record Observed(
      Instant since,
      long statements,
      long peakRunning,
      long wouldWait,
      Map<String, Long> wouldRefuse,
      List<SlowShape> slowest) {}

  /**
   * A shape and its longest run.
   *
   * @param sql the statement's text with literals as {@code ?}, cut after 1000 characters
   */
  public record SlowShape(String sql, Duration longest) {}
}
