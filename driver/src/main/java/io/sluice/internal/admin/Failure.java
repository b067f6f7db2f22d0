package io.sluice.internal.admin;

import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientException;
import java.sql.SQLSyntaxErrorException;

/** Why one of Sluice's own statements fails. The SQLSTATEs are Greenplum's, but for the last. */
public enum Failure {
  SYNTAX("42601"),
  NOT_SUPERUSER("42501"),
  EXISTS("42710"),
  UNDEFINED("42704"),
  RESERVED("42939"),
  BAD_VALUE("22023"),
  IN_USE("2BP01"),
  IN_TRANSACTION("25001"),
  /** The state of ODBC and H2. HikariCP takes the usual 0A000 for a broken connection. */
  UNSUPPORTED("HYC00");

  private final String state;

  Failure(String state) {
    this.state = state;
  }

  /** The exception, of the type that JDBC gives to the state's class. */
  public SQLException because(String message) {
    return switch (state.substring(0, 2)) {
      case "42" -> new SQLSyntaxErrorException(message, state);
      case "22" -> new SQLDataException(message, state);
      case "HY" -> new SQLFeatureNotSupportedException(message, state);
      default -> new SQLNonTransientException(message, state);
    };
  }
}
