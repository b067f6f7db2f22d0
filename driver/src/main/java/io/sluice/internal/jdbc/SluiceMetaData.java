package io.sluice.internal.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The driver's own metadata, URL and product name included, leading back to the wrapper. */
public abstract class SluiceMetaData extends Delegating implements DatabaseMetaData {
  private final SluiceConnection connection;
  private final DatabaseMetaData delegate;

  SluiceMetaData(SluiceConnection connection, DatabaseMetaData delegate) {
    this.connection = connection;
    this.delegate = delegate;
  }

  static SluiceMetaData create(SluiceConnection connection, DatabaseMetaData delegate) {
    return notGenerated();
  }

  @Override
  final DatabaseMetaData delegate() {
    return delegate;
  }

  @Override
  final @Nullable Object outward(@Nullable Object value) {
    return value instanceof ResultSet rows ? SluiceResultSet.create(connection, null, rows) : value;
  }

  @Override
  public Connection getConnection() throws SQLException {
    delegate.getConnection(); // Throws if the driver would.
    return connection;
  }
}
