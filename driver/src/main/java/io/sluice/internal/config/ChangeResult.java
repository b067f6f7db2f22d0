package io.sluice.internal.config;

import org.jspecify.annotations.Nullable;

/**
 * A change that is now in force.
 *
 * @param settings the settings with the change
 * @param warning null if the change is on disk; else a sentence that says why it holds only until
 *     the JVM exits
 */
public record ChangeResult(Settings settings, @Nullable String warning) {}
