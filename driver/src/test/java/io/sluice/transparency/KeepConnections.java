package io.sluice.transparency;

import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;

/** Or an unsupported setter would cost HikariCP's connection, and end the sequence. */
final class KeepConnections implements SQLExceptionOverride {
  @java.lang.Override
  public SQLExceptionOverride.Override adjudicate(SQLException e) {
    return "0A000".equals(e.getSQLState())
        ? SQLExceptionOverride.Override.DO_NOT_EVICT
        : SQLExceptionOverride.Override.CONTINUE_EVICT;
  }
}
