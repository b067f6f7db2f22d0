package io.sluice.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;

/**
 * What came of a statement's last execution, whether the driver ran it or Sluice answered it. Each
 * method is that of {@link Statement}.
 */
sealed interface Results permits DriverResults, AdminResults {
  @Nullable ResultSet getResultSet() throws SQLException;

  int getUpdateCount() throws SQLException;

  long getLargeUpdateCount() throws SQLException;

  boolean getMoreResults() throws SQLException;

  boolean getMoreResults(int current) throws SQLException;

  @Nullable ResultSet getGeneratedKeys() throws SQLException;

  @Nullable SQLWarning getWarnings() throws SQLException;

  void clearWarnings() throws SQLException;
}
