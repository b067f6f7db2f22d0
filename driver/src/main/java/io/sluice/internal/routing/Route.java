package io.sluice.internal.routing;

import io.sluice.internal.config.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Where a statement goes, and why.
 *
 * @param queued false if it only passes by the queue, as DDL does
 * @param memory the {@code statement_mem} of its hint or connection, or unset
 * @param rejectedBy the rule that rejects it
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
    @Nullable String badValue) {}
