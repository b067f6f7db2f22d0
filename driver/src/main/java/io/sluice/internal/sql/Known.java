package io.sluice.internal.sql;

/** A text that has been read, with the entry of its shape. */
record Known<T>(String sql, Known.Entry<T> entry, Read<T> read) {
  /** What is kept for a shape. */
  static final class Entry<T> {
    final Scan.Key key;
    final Read<T> unhinted;
    volatile boolean evicted;

    Entry(Scan.Key key, T value) {
      this.key = key;
      this.unhinted = new Read<>(value, Hints.NONE);
    }
  }
}
