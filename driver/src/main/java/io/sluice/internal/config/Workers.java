package io.sluice.internal.config;

/** The limits on one database that follow from {@code database.cpus}. They may only count. */
public record Workers(int cpus, long active, long large, long all) {}
