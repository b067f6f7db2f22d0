package io.sluice.internal.config;

import org.jspecify.annotations.Nullable;

/**
 * What a queue does about a statement that keeps timing out.
 *
 * @param after the timeouts within a minute that it takes
 * @param length the nanoseconds for which the rule lives
 * @param queue where the rule sends the statement; null to reject it
 */
public record QuarantineSettings(long after, long length, @Nullable String queue) {}
