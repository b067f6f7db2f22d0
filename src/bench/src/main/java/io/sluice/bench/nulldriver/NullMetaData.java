package io.sluice.bench.nulldriver;

import java.sql.DatabaseMetaData;

/** Describes a database that no layer knows. */
abstract class NullMetaData implements DatabaseMetaData {

  @Override
  public String getURL() {
    return NullDriver.URL;
  }

  @Override
  public String getUserName() {
    return "bench";
  }

  @Override
  public String getDatabaseProductName() {
    return "Null";
  }

  @Override
  public String getDatabaseProductVersion() {
    return "1.0";
  }

  @Override
  public String getDriverName() {
    return "Null";
  }
}
