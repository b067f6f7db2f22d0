package io.sluice.internal.admin;

import io.sluice.internal.engine.Session;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.ParsedSql;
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

  Session session();

  boolean autoCommit() throws SQLException;

  /** Runs a text as any other statement of the connection. */
  void send(Text text) throws SQLException;

  /** As {@link Session#estimate}. */
  double estimate(Text text, ParsedSql<ShapeStats> read, Route route) throws SQLException;

  /** Takes the next result. */
  void deliver(Answer answer);
}
