package io.sluice.internal.sql;

/** What reading one text gave: the value kept for its shape, and its own hints. */
public record ParsedSql<T>(T stats, Hints hints) {}
