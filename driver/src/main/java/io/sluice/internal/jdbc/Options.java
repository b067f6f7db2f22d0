package io.sluice.internal.jdbc;

import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.engine.Database;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.SessionSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The {@code sluice.*} properties of a connection. */
public record Options(ConfigSource source, @Nullable String queue, int priority) {
  public static Options of(ConfigSource source) {
    return new Options(source, null, UNSET);
  }

  /** What a new connection with these options says about its statements. */
  SessionSettings settings(Database database, Connection real) throws SQLException {
    Router router = database.engine().router();
    if (queue != null && router.queue(queue) == null) {
      throw Errors.badConfiguration("sluice.queue: " + router.noSuchQueue(queue));
    }
    String role = database.dialect().authenticatedUser(real).toLowerCase(Locale.ROOT);
    return new SessionSettings(role, application(real), queue, priority, UNSET, UNSET);
  }

  private static @Nullable String application(Connection real) {
    try {
      return real.getClientInfo(SluiceConnection.APPLICATION_NAME);
    } catch (SQLException | RuntimeException | LinkageError e) {
      return null; // Client info is optional in JDBC.
    }
  }
}
