package io.sluice.demo;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;

/** The demo's own table and its two queries. Closing it drops the table. */
public final class Orders implements AutoCloseable {
  /** How many of the latest orders the short query adds up. */
  static final int RECENT = 2_000;

  private final String table = "sluice_demo_" + UUID.randomUUID().toString().replace("-", "");
  private final Database database;
  private final int rows;

  public Orders(Database database, int rows) throws SQLException {
    this.database = database;
    this.rows = rows;
    execute("create table " + table + " (id int primary key, region int, amount int)");
  }

  String table() {
    return table;
  }

  public void fill() throws SQLException {
    execute(
        "insert into %s select n, mod(n, 20), mod(n * 37, 1000) from generate_series(1, %s) g(n)"
            .formatted(table, rows));
    execute((database.url().startsWith("jdbc:h2:") ? "analyze table " : "vacuum analyze ") + table);
  }

  /** What a page of an application might ask: a total over a short range of keys. */
  void shortQuery(DataSource source) throws SQLException {
    int first = ThreadLocalRandom.current().nextInt(1, rows - RECENT);
    query(
        source,
        "select sum(amount) from " + table + " where id between ? and ?",
        first,
        first + RECENT - 1);
  }

  /** Reads the whole table. The values differ each time, or H2 would reuse its last result. */
  void report(DataSource source) throws SQLException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    query(
        source,
        "select region, sum(sqrt(amount) * ln(id)), max(mod(id, 997)) from "
            + table
            + " where amount <> ? and id <> ? group by region",
        random.nextInt(1000),
        random.nextInt(rows));
  }

  private static void query(DataSource source, String sql, int first, int second)
      throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setInt(1, first);
      statement.setInt(2, second);
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          result.getLong(1);
        }
      }
    }
  }

  private void execute(String sql) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    execute("drop table " + table);
  }
}
