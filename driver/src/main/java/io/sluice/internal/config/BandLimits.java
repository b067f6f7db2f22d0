package io.sluice.internal.config;

/** The limits of one band in one queue; either may be {@link Settings#NONE}. */
public record BandLimits(long maxConcurrent, long maxQueued) {}
