package io.sluice.internal.config;

/** A range of ten query priorities that can have limits of its own. */
public enum Band {
  LOWEST,
  LOW,
  NORMAL,
  HIGH;

  private static final Band[] ALL = values();

  /** The band of a query priority from 0 to 39. */
  public static Band of(int priority) {
    return ALL[priority / 10];
  }
}
