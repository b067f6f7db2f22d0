package io.sluice.internal.dialect;

/** Whether another session waits for a lock that a connection holds. */
public enum Blocking {
  YES,
  NO,
  UNKNOWN
}
