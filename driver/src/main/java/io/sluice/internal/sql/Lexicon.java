package io.sluice.internal.sql;

/** How a family of databases quotes and comments. */
public enum Lexicon {
  POSTGRESQL,
  MYSQL,
  H2,
  GENERIC
}
