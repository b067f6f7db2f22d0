package io.sluice.internal.queueing;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.TimeBudget;
import io.sluice.internal.errors.Errors;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** When a refused statement is worth trying again. */
final class RetryAfter {
  /** An estimate is too rough to keep a client away for longer. */
  private static final Duration LONGEST_ESTIMATE = Duration.ofMinutes(1);

  private RetryAfter() {}

  /** Null if the rule never lapses. A quarantine may end sooner, at its next trial. */
  static @Nullable Duration ofRule(Rule rule) {
    if (rule.until() == null) {
      return null;
    }
    Duration left = atLeastSoon(Duration.between(Instant.now(), rule.until()));
    return rule.source() == Rule.Source.QUARANTINE
        ? min(left, Duration.ofNanos(Quarantine.TRIAL_NANOS))
        : left;
  }

  /**
   * The time until a debt is paid, or else until the present waiters have run, if they are like
   * this one.
   */
  static Duration ofWait(AdmissionRequest request, AdmissionPlan plan, @Nullable Limit blockedOn) {
    QueueSettings owner =
        blockedOn == null ? null : plan.settings().queues().get(blockedOn.queue());
    if (blockedOn != null && owner != null && blockedOn.reach() == Limit.Reach.BUDGET) {
      TimeBudget budget =
          blockedOn.name().startsWith("tenant") ? owner.tenantTimeBudget() : owner.timeBudget();
      return atLeastSoon(
          Duration.ofNanos((long) ((blockedOn.used() - budget.time()) / budget.rate())));
    }
    long running = Math.max(1, plan.route().queue().limits().statements.used());
    Duration ahead =
        Duration.ofNanos(request.runs().latencies().median())
            .multipliedBy(plan.demand().queue().waiting() + 1L)
            .dividedBy(running);
    return min(atLeastSoon(ahead), LONGEST_ESTIMATE);
  }

  private static Duration atLeastSoon(Duration time) {
    return time.compareTo(Errors.SOON) < 0 ? Errors.SOON : time;
  }

  private static Duration min(Duration a, Duration b) {
    return a.compareTo(b) < 0 ? a : b;
  }
}
