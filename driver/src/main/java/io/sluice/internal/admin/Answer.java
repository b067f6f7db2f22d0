package io.sluice.internal.admin;

import org.jspecify.annotations.Nullable;

/** The result of one statement: rows, or else a count. */
public record Answer(@Nullable Table rows, int count, @Nullable String warning) {
  static final Answer DONE = done(null);

  /** Stands for the next result of what was last {@linkplain Client#send sent} to the database. */
  public static final Answer SENT = new Answer(null, -1, null);

  static Answer done(@Nullable String warning) {
    return new Answer(null, 0, warning);
  }

  static Answer of(Table rows) {
    return new Answer(rows, -1, null);
  }
}
