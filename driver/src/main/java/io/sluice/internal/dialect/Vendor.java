package io.sluice.internal.dialect;

/** The servers that have statements which Sluice also answers. */
public enum Vendor {
  /** And its descendants, such as AnalyticDB for PostgreSQL. */
  GREENPLUM,
  DORIS,
  OCEANBASE,
  /** And Presto. */
  TRINO,
  /** For MySQL. */
  ANALYTICDB
}
