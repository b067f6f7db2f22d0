package io.sluice.internal.admin;

import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.execution.Session;
import io.sluice.internal.sql.Shape;
import java.sql.SQLException;
import java.util.List;

/** The JDBC statement through which Sluice's own SQL came. */
public interface Client {
  /**
   * A text for the database.
   *
   * @param values the values of its first parameters
   * @param parameters for each further parameter, its index in the application's text
   * @param written what the rules see
   */
  record Text(String sql, List<Object> values, List<Integer> parameters, String written) {
    public Text(String sql, List<Object> values, List<Integer> parameters) {
      this(sql, values, parameters, sql);
    }
  }

  Engine engine();

  Session session();

  boolean autoCommit() throws SQLException;

  /** Runs a text as any other statement of the connection. */
  void send(Text text) throws SQLException;

  /** As {@link Session#estimate}. */
  double estimate(Text text, Shape shape, QueueSettings queue) throws SQLException;

  /** Takes the next result. */
  void deliver(Answer answer);
}
