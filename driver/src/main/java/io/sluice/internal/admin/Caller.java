package io.sluice.internal.admin;

import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsChange;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.execution.Session;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Who runs a command: a connection's user, or with no client an operator.
 *
 * @param remote whether it is an operator who has come by HTTP or the command line, and so must not
 *     be able to give a database user the same power
 */
record Caller(Engine engine, @Nullable Client client, boolean remote) {
  Settings settings() {
    return engine.router().settings();
  }

  Client connection() throws SQLException {
    if (client == null) {
      throw Failure.UNSUPPORTED.because("this statement needs a connection");
    }
    return client;
  }

  Session session() throws SQLException {
    return connection().session();
  }

  void requireSuperuser(String deed) throws SQLException {
    if (client == null) {
      return;
    }
    String role = session().verifiedRole();
    if (!settings().superusers().contains(role)) {
      throw Failure.NOT_SUPERUSER.because(
          "must be superuser to %s: Sluice's superusers setting does not name \"%s\""
              .formatted(deed, role));
    }
  }

  /** Without auto-commit the statement would begin a transaction that could not undo it. */
  void requireRightToChange(String statement) throws SQLException {
    if (client != null && (session().inTransaction() || !client.autoCommit())) {
      throw Failure.IN_TRANSACTION.because(statement + " cannot run inside a transaction block");
    }
    requireSuperuser(
        statement.contains("SET ") || statement.contains("RULE")
            ? "change settings"
            : "alter resource queues");
  }

  Answer change(String statement, SettingsChange change) throws SQLException {
    requireRightToChange(statement);
    try {
      return Answer.done(
          engine.change(remote ? store -> store.keepingSuperusers(change) : change).warning());
    } catch (ConfigException e) {
      throw Failure.BAD_VALUE.because(
          statement + " changed nothing. " + String.join("\n", e.problems()));
    }
  }
}
