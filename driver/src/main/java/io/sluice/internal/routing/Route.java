package io.sluice.internal.routing;

import io.sluice.internal.config.Rule;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a statement goes, and why.
 *
 * @param queued false if it only passes by the queue, as DDL does
 * @param memory the {@code statement_mem} of its hint or connection, or unset
 * @param rejectedBy the rule that rejects it
 * @param quarantinedBy the rule of a quarantine that has rejected it or chosen its queue
 * @param badValue what is wrong with its hint, {@code SET} or workload
 */
public record Route(
    ResourceQueue queue,
    String queueReason,
    int priority,
    String priorityReason,
    boolean queued,
    long memory,
    @Nullable Rule rejectedBy,
    @Nullable Rule quarantinedBy,
    @Nullable String badValue) {
  static final String BY_KIND = "its kind";

  /** Whether the two differ at most in the rules that have led to them. */
  @SuppressWarnings("ReferenceEquality") // A router has one object for each queue and rule.
  public boolean leadsSameWayAs(Route other) {
    return queue == other.queue
        && priority == other.priority
        && isByKind() == other.isByKind()
        && rejectedBy == other.rejectedBy
        && quarantinedBy == other.quarantinedBy
        && Objects.equals(badValue, other.badValue);
  }

  boolean isByKind() {
    return priorityReason.equals(BY_KIND);
  }
}
