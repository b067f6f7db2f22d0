package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL. It refuses to run as root, so root runs it as the postgres user. */
class PostgresInstance extends Daemon {
  private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

  PostgresInstance() {
    super("INT", "QUIT");
  }

  @Override
  Path program() throws IOException {
    List<Path> folders = List.of();
    if (Files.isDirectory(DEBIAN_VERSIONS)) {
      try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
        folders = versions.sorted(Comparator.reverseOrder()).map(v -> v.resolve("bin")).toList();
      }
    }
    return Programs.find("postgres", folders).stream()
        .findFirst()
        .orElseThrow(() -> Programs.missing("PostgreSQL is not installed: no postgres on the PATH"))
        .toRealPath();
  }

  @Override
  List<String> install(Path program, Path folder) throws IOException {
    Path data = folder.resolve("data");
    Path password = Files.writeString(folder.resolve("password"), PASSWORD);
    giveAway(folder);
    Programs.run(
        unprivileged(
            program.resolveSibling("initdb").toString(),
            "--pgdata=" + data,
            "--username=" + ADMIN,
            "--pwfile=" + password,
            "--auth=md5",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync"));
    Files.writeString(
        data.resolve("postgresql.conf"),
        """
        listen_addresses = '%s'
        port = %d
        unix_socket_directories = ''
        max_connections = 300
        shared_preload_libraries = 'pg_stat_statements'
        fsync = off
        synchronous_commit = off
        full_page_writes = off
        """
            .formatted(HOST, port()),
        StandardOpenOption.APPEND);
    return unprivileged(program.toString(), "-D", data.toString());
  }

  static void giveAway(Path folder) throws IOException {
    if (ROOT) {
      Programs.run(List.of("chown", "-R", "postgres", folder.toString()));
    }
  }

  static List<String> unprivileged(String... command) {
    List<String> all = new ArrayList<>();
    if (ROOT) {
      all.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--init-groups"));
    }
    all.addAll(List.of(command));
    return all;
  }

  @Override
  String adminUrl() {
    return url("postgres", ADMIN);
  }

  @Override
  public String url(String database, String user) {
    return "jdbc:postgresql://%s:%d/%s?user=%s&password=%s"
        .formatted(HOST, port(), database, user, PASSWORD);
  }

  @Override
  public void drop(String database) throws SQLException {
    Instance.execute(adminUrl(), "drop database if exists " + database + " with (force)");
  }

  @Override
  public void admit(String database, String user) throws SQLException {
    Instance.execute(
        url(database, ADMIN),
        """
        do $$ begin create role "%1$s" login password '%2$s';
          exception when duplicate_object then null; end $$;
        grant all on schema public to "%1$s";
        grant all on all tables in schema public to "%1$s";
        grant all on all sequences in schema public to "%1$s";
        alter default privileges grant all on tables to "%1$s";
        alter default privileges grant all on sequences to "%1$s"
        """
            .formatted(user, PASSWORD));
  }
}
