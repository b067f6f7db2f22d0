package io.sluice.bench.flood;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;

/** The SQL for creating data that differs between servers. */
final class Dialect {
  private Dialect() {}

  /** A table whose column {@code seq} counts from 1. */
  static String series(TestDatabase database, int rows) {
    return switch (database.server()) {
      case POSTGRESQL -> "generate_series(1, " + rows + ") g(seq)";
      case H2 -> "system_range(1, " + rows + ") g(seq)";
      default -> "seq_1_to_" + rows;
    };
  }

  /** Applies to the database's later connections. */
  static void setOnPostgres(TestDatabase database, String setting) throws SQLException {
    if (database.server() == Server.POSTGRESQL) {
      try (Connection connection = database.connect()) {
        database.execute("alter database " + connection.getCatalog() + " set " + setting);
      }
    }
  }

  /** Gathers statistics, and stops H2 from answering a repeated query with its last result. */
  static void prepareForQueries(TestDatabase database) throws SQLException {
    switch (database.server()) {
      case POSTGRESQL -> database.execute("vacuum analyze");
      case H2 -> database.execute("analyze", "set optimize_reuse_results 0");
      default -> {
        try (Connection connection = database.connect();
            ResultSet tables =
                connection.getMetaData().getTables(connection.getCatalog(), null, "%", null)) {
          while (tables.next()) {
            database.execute("analyze table " + tables.getString("TABLE_NAME"));
          }
        }
      }
    }
  }
}
