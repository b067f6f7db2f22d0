package io.sluice.internal.jdbc;

import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A statement's parameter metadata, which follows the statement when that is made again. */
public abstract class SluiceParameterMetaData extends Delegating implements ParameterMetaData {
  private final SluicePreparedStatement statement;
  private PreparedStatement describes;
  private ParameterMetaData delegate;

  SluiceParameterMetaData(SluicePreparedStatement statement, ParameterMetaData delegate)
      throws SQLException {
    this.statement = statement;
    this.describes = statement.delegate();
    this.delegate = delegate;
  }

  static SluiceParameterMetaData create(
      SluicePreparedStatement statement, ParameterMetaData delegate) throws SQLException {
    return notGenerated();
  }

  @Override
  final ParameterMetaData delegate() throws SQLException {
    if (describes != statement.delegate()) {
      delegate = statement.delegate().getParameterMetaData();
      describes = statement.delegate();
    }
    return delegate;
  }

  @Override
  final Pinning pinning() {
    return statement.pinning();
  }
}
