package io.sluice.internal.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The driver's own metadata, URL and product name included, for the current real connection. */
public abstract class SluiceMetaData extends Delegating implements DatabaseMetaData {
  private final SluiceConnection connection;
  private Connection describes;
  private DatabaseMetaData delegate;

  SluiceMetaData(SluiceConnection connection, Connection real, DatabaseMetaData delegate) {
    this.connection = connection;
    this.describes = real;
    this.delegate = delegate;
  }

  static SluiceMetaData create(
      SluiceConnection connection, Connection real, DatabaseMetaData delegate) {
    return notGenerated();
  }

  @Override
  final DatabaseMetaData delegate() throws SQLException {
    Connection real = connection.delegate();
    if (real != describes) {
      delegate = real.getMetaData();
      describes = real;
    }
    return delegate;
  }

  final boolean wraps(DatabaseMetaData real) {
    return delegate == real;
  }

  @Override
  final Pinning pinning() {
    return connection.pinning();
  }

  @Override
  final @Nullable Object outward(@Nullable Object value) {
    if (!(value instanceof ResultSet rows)) {
      return value;
    }
    SluiceResultSet wrapper = SluiceResultSet.create(connection, null, rows);
    pinning().opened();
    wrapper.onClose(pinning()::closed);
    return wrapper;
  }

  @Override
  public Connection getConnection() throws SQLException {
    delegate().getConnection(); // Throws if the driver would.
    return connection;
  }
}
