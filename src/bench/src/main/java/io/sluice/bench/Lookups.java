package io.sluice.bench;

import io.sluice.servers.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prepared lookups by primary key on a real database, timed on one thread. */
final class Lookups {
  private static final int ROWS = 10_000;

  interface Lookup {
    void run(int id) throws SQLException;
  }

  private Lookups() {}

  static void createTable(TestDatabase database) throws SQLException {
    database.execute(
        "create table item (id int primary key, n int)",
        IntStream.range(0, ROWS)
            .mapToObj(id -> "(" + id + "," + id + ")")
            .collect(Collectors.joining(",", "insert into item values ", "")));
  }

  static void lookUp(Connection connection, int id) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement("select n from item where id = ?")) {
      query.setInt(1, id);
      try (ResultSet row = query.executeQuery()) {
        if (!row.next() || row.getInt(1) != id) {
          throw new IllegalStateException("the lookup of " + id + " went wrong");
        }
      }
    }
  }

  /** The mean time of the lookups of one iteration. */
  static double micros(Lookup lookup) throws SQLException {
    long start = System.nanoTime();
    long elapsed;
    int count = 0;
    do {
      lookup.run(count++ % ROWS);
      elapsed = System.nanoTime() - start;
    } while (elapsed < Effort.ITERATION_MILLIS * 1_000_000L);
    return elapsed / 1e3 / count;
  }
}
