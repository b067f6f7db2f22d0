package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** MySQL, from {@code MYSQL_HOME} or the PATH. */
final class MySqlInstance extends MySqlFamilyInstance {
  private static final String SMALL_LOG = "--innodb-redo-log-capacity=32M";

  @Override
  Path program() throws IOException {
    String home = System.getenv("MYSQL_HOME");
    for (Path program :
        Programs.find("mysqld", home == null ? List.of() : List.of(Path.of(home, "bin")))) {
      // MariaDB installs its server under this name too.
      if (!Programs.run(List.of(program.toString(), "--version")).contains("MariaDB")) {
        return program;
      }
    }
    throw Programs.missing(
        "MySQL is not installed: no mysqld, other than MariaDB's, in $MYSQL_HOME/bin or the PATH");
  }

  @Override
  List<String> install(Path program, Path folder) throws IOException {
    Programs.run(command(program, folder, SMALL_LOG, "--initialize-insecure"));
    return serve(program, folder, SMALL_LOG, "--mysqlx=off", "--auto-generate-certs=off");
  }

  @Override
  public String url(String database, String user) {
    return "jdbc:mysql://%s:%d/%s?user=%s&password=%s&allowPublicKeyRetrieval=true"
        .formatted(HOST, port(), database, user, PASSWORD);
  }
}
