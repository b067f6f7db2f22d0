package io.sluice.internal.sql;

/** What a statement does, as a rule's {@code kind} condition names it. */
public enum Kind {
  SELECT,
  INSERT,
  UPDATE,
  DELETE,
  MERGE,
  CALL,
  OTHER
}
