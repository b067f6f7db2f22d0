package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** PgBouncer in transaction mode, in front of every database of a PostgreSQL server. */
final class PgBouncerInstance extends PostgresInstance {
  private final Daemon postgres;

  PgBouncerInstance(Daemon postgres) {
    this.postgres = postgres;
  }

  @Override
  Path program() {
    return Programs.find("pgbouncer", List.of()).stream()
        .findFirst()
        .orElseThrow(
            () -> Programs.missing("PgBouncer is not installed: no pgbouncer on the PATH"));
  }

  @Override
  List<String> install(Path program, Path folder) throws IOException {
    postgres.ensureRunning();
    Path users = folder.resolve("users");
    Files.writeString(users, "\"%s\" \"%s\"\n".formatted(ADMIN, PASSWORD));
    Path settings = folder.resolve("pgbouncer.ini");
    Files.writeString(
        settings,
        """
        [databases]
        * = host=%1$s port=%2$d
        [pgbouncer]
        listen_addr = %1$s
        listen_port = %3$d
        unix_socket_dir =
        auth_type = md5
        auth_file = %4$s
        pool_mode = transaction
        ignore_startup_parameters = extra_float_digits
        """
            .formatted(HOST, postgres.port(), port(), users));
    giveAway(folder);
    return unprivileged(program.toString(), settings.toString());
  }

  /** Before version 1.21, PgBouncer cannot follow named statements from one server to the next. */
  @Override
  public String url(String database, String user) {
    return super.url(database, user) + "&prepareThreshold=0";
  }
}
