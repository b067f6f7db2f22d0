package io.sluice.internal.admin;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.internal.execution.Execution;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A superuser's connection, which gives results as text. */
final class Console implements AutoCloseable {
  record Setup(Server server, Way way, boolean prepared) {
    static final Setup QUICKEST = new Setup(H2, Way.URL, false);

    Console open(String... settings) throws IOException, SQLException {
      String[] lines =
          Stream.concat(Stream.of("superusers=sluice"), Stream.of(settings)).toArray(String[]::new);
      return new Console(new Rig(server, way, lines), prepared);
    }
  }

  /** For {@code @MethodSource}. */
  static final String EVERYWHERE = "io.sluice.internal.admin.Console#everywhere";

  final Rig rig;
  final Connection connection;
  private final boolean prepared;

  private Console(Rig rig, boolean prepared) throws SQLException {
    this.rig = rig;
    this.connection = rig.connect();
    this.prepared = prepared;
  }

  /** Each database through both kinds of statement and both ways in. */
  static List<Setup> everywhere() {
    return List.of(
        new Setup(H2, Way.URL, true),
        new Setup(H2, Way.DATA_SOURCE, false),
        new Setup(POSTGRESQL, Way.URL, false),
        new Setup(POSTGRESQL, Way.DATA_SOURCE, true),
        new Setup(MARIADB, Way.URL, true),
        new Setup(MARIADB, Way.DATA_SOURCE, false));
  }

  /** A query that runs until it is cancelled. H2 does not stop a function that is running. */
  static String endless(Rig rig) throws SQLException {
    String gate = rig.gate().sql;
    return rig.database.server() == H2
        ? "select sum(a.x * b.x) from system_range(1, 1000000) a, system_range(1, 1000000) b"
        : gate;
  }

  /** Every result: a count as {@code #n}, and each row with bars between its cells. */
  List<String> run(String sql, Object... parameters) throws SQLException {
    if (!prepared && parameters.length == 0) {
      try (Statement statement = connection.createStatement()) {
        return results(statement, statement.execute(sql));
      }
    }
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      return results(statement, statement.execute());
    }
  }

  void gives(String sql, String... results) throws SQLException {
    assertThat(run(sql)).as(sql).containsExactly(results);
  }

  void does(String... statements) throws SQLException {
    for (String sql : statements) {
      gives(sql, "#0");
    }
  }

  void fails(String sql, String state, String message) {
    SQLException e = catchThrowableOfType(SQLException.class, () -> run(sql));
    assertThat((Throwable) e).as(sql).hasMessageContaining(message);
    assertThat(e.getSQLState()).as(sql).isEqualTo(state);
  }

  static List<String> results(Statement statement, boolean firstHasRows) throws SQLException {
    List<String> results = new ArrayList<>();
    for (boolean hasRows = firstHasRows;
        hasRows || statement.getUpdateCount() != -1;
        hasRows = statement.getMoreResults()) {
      if (hasRows) {
        assertThat(statement.getResultSet().getStatement()).isSameAs(statement);
        results.addAll(rows(statement.getResultSet()));
      } else {
        results.add("#" + statement.getUpdateCount());
      }
    }
    return results;
  }

  static List<String> rows(ResultSet rows) throws SQLException {
    List<String> lines = new ArrayList<>();
    while (rows.next()) {
      StringJoiner line = new StringJoiner("|");
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        line.add(rows.getString(i));
      }
      lines.add(line.toString());
    }
    return lines;
  }

  @Override
  public void close() throws IOException, SQLException {
    try (rig) {
      connection.close();
      for (Execution left : rig.engine().executions()) {
        left.cancelByOperator(); // A test that failed may have left an endless query.
      }
    }
  }
}
