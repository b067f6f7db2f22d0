package io.sluice.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.LongFunction;
import org.openjdk.jmh.infra.Blackhole;

/** The JDBC calls that are timed together. Each run gets a number that no earlier one had. */
interface Operation {
  void run(Connection connection, long n, Blackhole sink) throws SQLException;

  /** Prepares, binds one value if there is a parameter, executes, reads and closes. */
  static Operation prepared(String sql) {
    return prepared(n -> sql, sql.contains("?"));
  }

  static Operation prepared(LongFunction<String> sql, boolean bind) {
    return (connection, n, sink) -> {
      try (PreparedStatement statement = connection.prepareStatement(sql.apply(n))) {
        if (bind) {
          statement.setLong(1, n);
        }
        try (ResultSet rows = statement.executeQuery()) {
          read(rows, sink);
        }
      }
    };
  }

  static Operation plainQuery(LongFunction<String> sql) {
    return (connection, n, sink) -> {
      try (Statement statement = connection.createStatement();
          ResultSet rows = statement.executeQuery(sql.apply(n))) {
        read(rows, sink);
      }
    };
  }

  static Operation plainUpdate(LongFunction<String> sql) {
    return (connection, n, sink) -> {
      try (Statement statement = connection.createStatement()) {
        sink.consume(statement.executeUpdate(sql.apply(n)));
      }
    };
  }

  static Operation batch(int entries) {
    return (connection, n, sink) -> {
      try (PreparedStatement statement =
          connection.prepareStatement("insert into customers (id, name) values (?, ?)")) {
        for (int i = 0; i < entries; i++) {
          statement.setLong(1, n + i);
          statement.setString(2, "name");
          statement.addBatch();
        }
        sink.consume(statement.executeBatch());
      }
    };
  }

  private static void read(ResultSet rows, Blackhole sink) throws SQLException {
    while (rows.next()) {
      sink.consume(rows.getLong(1));
      sink.consume(rows.getString(2));
    }
  }
}
