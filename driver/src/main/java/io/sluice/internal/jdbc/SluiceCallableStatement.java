package io.sluice.internal.jdbc;

import java.sql.CallableStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A callable statement. */
public abstract class SluiceCallableStatement extends SluicePreparedStatement
    implements CallableStatement {
  SluiceCallableStatement(SluiceConnection connection, @Nullable String text) {
    super(connection, text);
  }

  static SluiceCallableStatement create(SluiceConnection connection, @Nullable String text) {
    return notGenerated();
  }

  @Override
  CallableStatement delegate() throws SQLException {
    return (CallableStatement) super.delegate();
  }

  @Override
  Class<? extends Statement> type() {
    return CallableStatement.class;
  }
}
