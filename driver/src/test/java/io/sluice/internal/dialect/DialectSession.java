package io.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalDouble;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A caller's connection and a side connection to a new database. Its table {@code item} has the ids
 * 1 to 2000, an indexed {@code kind} that is 0 for all but the first ten, and a plain {@code n}.
 */
final class DialectSession implements AutoCloseable {
  final TestDatabase database;
  final Connection own;
  final Connection side;
  final Dialect dialect;
  boolean inTransaction;

  @SuppressWarnings("ArrayRecordComponent")
  record Asked(
      String sql, Object[] parameters, boolean inTransaction, Connection own, Connection side)
      implements ExplainRequest {
    @Override
    public boolean prepared() {
      return parameters.length > 0;
    }

    @Override
    public boolean hasRead() {
      return false;
    }

    @Override
    public boolean ranCommands() {
      return true;
    }

    @Override
    public boolean mayHaveOwnSettings() {
      return true;
    }

    @Override
    public boolean isOwnFree() {
      return true;
    }

    @Override
    public boolean isSideDedicated() {
      return false;
    }

    @Override
    public void bind(PreparedStatement explain) throws SQLException {
      for (int i = 0; i < parameters.length; i++) {
        explain.setObject(i + 1, parameters[i]);
      }
    }
  }

  DialectSession(Server server) throws SQLException {
    this(server, "");
  }

  DialectSession(Server server, String urlParameters) throws SQLException {
    database = server.newDatabase();
    database.execute(
        "create table item (id int primary key, kind int, n int)",
        "create index item_kind on item (kind)",
        IntStream.rangeClosed(1, 2000)
            .mapToObj(id -> "(" + id + "," + (id <= 10 ? id : 0) + "," + id % 7 + ")")
            .collect(Collectors.joining(",", "insert into item values ", "")),
        server == Server.POSTGRESQL ? "analyze item" : "analyze table item");
    own = DriverManager.getConnection(database.url() + urlParameters);
    side = DriverManager.getConnection(database.url() + urlParameters);
    dialect = Dialects.named(ServerType.of(own).dialect());
    dialect.check(side);
  }

  OptionalDouble estimate(String sql, Object... parameters) throws SQLException {
    return dialect.estimate(new Asked(sql, parameters, inTransaction, own, side));
  }

  double cost(String sql, Object... parameters) throws SQLException {
    return estimate(sql, parameters).orElseThrow(() -> new AssertionError("no estimate: " + sql));
  }

  void execute(String... sql) throws SQLException {
    for (String each : sql) {
      try (Statement statement = own.createStatement()) {
        statement.execute(each);
      }
    }
  }

  /** Begins a transaction that has written a row: item 1's n is 100. */
  void beginAndWrite() throws SQLException {
    own.setAutoCommit(false);
    execute("update item set n = 100 where id = 1");
    inTransaction = true;
  }

  /** Starts a statement on a third connection, and returns once it waits for a lock. */
  FutureTask<Void> startBlocked(String sql) throws SQLException {
    FutureTask<Void> victim =
        new FutureTask<>(
            () -> {
              database.execute(sql);
              return null;
            });
    new Thread(victim).start();
    String waiters =
        database.server() == Server.POSTGRESQL
            ? "pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
            : "information_schema.processlist where db = database() and state like 'Waiting%lock'";
    while (value(side, "select count(*) from " + waiters).equals("0")) {
      assertThat(victim).isNotDone();
    }
    return victim;
  }

  String value(String sql) throws SQLException {
    return value(own, sql);
  }

  static String value(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      return rows.next() ? rows.getString(1) : "no row";
    }
  }

  @Override
  public void close() throws SQLException {
    own.close();
    side.close();
    database.close();
  }
}
