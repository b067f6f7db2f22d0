package io.sluice.internal.sql;

/** What is true of every statement of one {@link Shape}. */
public enum Trait {
  /** It is queued at all. */
  MANAGED,
  /** A managed SELECT, SELECT INTO, CREATE TABLE AS or DECLARE CURSOR. */
  SELECT_FAMILY,
  /** A write that contains a query. */
  ETL,
  /** An INSERT with no query in it. */
  INSERT_VALUES,
  /** It writes or takes a lock in its transaction, or runs code that may. */
  WRITES_OR_LOCKS,
  /** It defines objects or privileges. */
  DDL,
  /** Several statements. The kind and the first four traits are the heaviest one's. */
  MULTI,
  /** After it, a transaction opened by SQL is open. */
  BEGINS,
  /** It ends a transaction and opens no other. */
  ENDS,
  /** It takes a lock that outlives the transaction. */
  SESSION_LOCK,
  /** Asks for such a lock, and says only in its result whether it got it. */
  TRIES_SESSION_LOCK,
  /** It releases one such lock. */
  SESSION_UNLOCK,
  /** It releases all such locks. */
  SESSION_UNLOCK_ALL,
  /** A LOCK statement, which does not fix its transaction's snapshot. */
  LOCK,
  /** After it, the session holds table locks that outlive the transaction, in place of its last. */
  TABLE_LOCK,
  /** After it, the session holds no such table locks. */
  TABLE_UNLOCK,
  /** After it, the session holds MySQL's global read lock, which only UNLOCK TABLES frees. */
  GLOBAL_LOCK,
  /** After it, the session does not hold that lock. */
  GLOBAL_UNLOCK,
  /** With EXPLAIN in front of it, none of it runs. */
  EXPLAINABLE,
  /** Memory and parallelism may be set for it, inside a transaction. */
  TUNABLE,
  /** It puts the connection's settings back as they were at the start. */
  RESETS,
  /** It has words of Sluice's own SQL. Only a parser can say whether it is that. */
  MAY_BE_ADMIN
}
