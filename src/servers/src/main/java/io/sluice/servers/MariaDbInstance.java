package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** MariaDB. */
final class MariaDbInstance extends MySqlFamilyInstance {
  private static final String SMALL_LOG = "--innodb-log-file-size=32M";

  @Override
  Path program() {
    return find("mariadbd");
  }

  private static Path find(String name) {
    return Programs.find(name, List.of()).stream()
        .findFirst()
        .orElseThrow(
            () -> Programs.missing("MariaDB is not installed: no " + name + " on the PATH"));
  }

  @Override
  List<String> install(Path program, Path folder) throws IOException {
    Programs.run(command(find("mariadb-install-db"), folder, SMALL_LOG, "--skip-test-db"));
    return serve(program, folder, SMALL_LOG);
  }

  @Override
  public String url(String database, String user) {
    return "jdbc:mariadb://%s:%d/%s?user=%s&password=%s"
        .formatted(HOST, port(), database, user, PASSWORD);
  }
}
