package io.sluice.internal.jdbc;

import io.sluice.internal.engine.Database;
import io.sluice.internal.execution.Session;
import java.sql.Connection;

/** Gives a session that a test has opened its JDBC wrapper. */
public final class SessionConnections {
  private SessionConnections() {}

  public static Connection wrap(Database database, Session session) {
    return SluiceConnection.create(database, session);
  }
}
