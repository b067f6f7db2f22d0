package io.sluice.internal.sql;

/** A text that has been read, with the entry of its shape. */
record CachedText<T>(String sql, CachedText.Entry<T> entry, ParsedSql<T> read) {
  /** What is kept for a shape. */
  static final class Entry<T> {
    final Scan.Key key;
    final ParsedSql<T> unhinted;
    volatile boolean evicted;

    Entry(Scan.Key key, T value) {
      this.key = key;
      this.unhinted = new ParsedSql<>(value, Hints.NONE);
    }
  }
}
