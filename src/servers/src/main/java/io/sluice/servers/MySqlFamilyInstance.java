package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** What MariaDB and MySQL share. */
abstract class MySqlFamilyInstance extends Daemon {
  private static final int NO_SUCH_THREAD = 1094;

  MySqlFamilyInstance() {
    super("TERM", "KILL");
  }

  /** A command with the options that both installing and serving need, and then {@code more}. */
  static List<String> command(Path program, Path folder, String... more) {
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--tmpdir=" + folder,
                "--skip-name-resolve",
                "--innodb-flush-method=nosync",
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-doublewrite=0"));
    if (ROOT) {
      command.add("--user=root");
    }
    command.addAll(List.of(more));
    return command;
  }

  final List<String> serve(Path program, Path folder, String... more) throws IOException {
    Path init =
        Files.writeString(
            folder.resolve("init.sql"),
            createUser(ADMIN) + ";\ngrant all on *.* to " + ADMIN + " with grant option;\n");
    List<String> command = command(program, folder, more);
    command.addAll(
        List.of(
            "--bind-address=" + HOST,
            "--port=" + port(),
            "--socket=" + folder.resolve("socket"),
            "--init-file=" + init,
            "--max-connections=300",
            "--character-set-server=utf8mb4",
            "--skip-log-bin"));
    return command;
  }

  private static String createUser(String user) {
    return "create user if not exists '" + user + "' identified by '" + PASSWORD + "'";
  }

  @Override
  final String adminUrl() {
    return url("mysql", ADMIN);
  }

  @Override
  public final void drop(String database) throws SQLException {
    try (Connection connection = DriverManager.getConnection(adminUrl());
        Statement list = connection.createStatement();
        Statement statement = connection.createStatement();
        ResultSet sessions = list.executeQuery("show processlist")) {
      while (sessions.next()) {
        try {
          if (database.equals(sessions.getString("db"))) {
            statement.execute("kill " + sessions.getLong("id"));
          }
        } catch (SQLException e) {
          if (e.getErrorCode() != NO_SUCH_THREAD) {
            throw e;
          }
        }
      }
      statement.execute("drop database if exists " + database);
    }
  }

  @Override
  public final void admit(String database, String user) throws SQLException {
    Instance.execute(
        adminUrl(), createUser(user), "grant all on " + database + ".* to '" + user + "'");
  }
}
