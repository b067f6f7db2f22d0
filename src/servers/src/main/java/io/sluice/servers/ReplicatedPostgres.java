package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** A PostgreSQL primary of one's own, with a streaming replica. */
public final class ReplicatedPostgres implements AutoCloseable {
  private final PostgresInstance primary = new PostgresInstance();
  private final PostgresInstance replica = new Replica();
  private final TestDatabase database = TestDatabase.create(Server.POSTGRESQL, primary);

  private final class Replica extends PostgresInstance {
    @Override
    List<String> install(Path program, Path folder) throws IOException {
      String data = folder.resolve("data").toString();
      giveAway(folder);
      Programs.run(
          unprivileged(
              program.resolveSibling("pg_basebackup").toString(),
              "--pgdata=" + data,
              "--dbname=host=%s port=%d user=%s password=%s"
                  .formatted(HOST, primary.port(), ADMIN, PASSWORD),
              "--write-recovery-conf",
              "--checkpoint=fast",
              "--no-sync"));
      return unprivileged(program.toString(), "-D", data, "-p", Integer.toString(port()));
    }
  }

  public ReplicatedPostgres() {
    replica.ensureRunning();
  }

  /** A database on the primary. */
  public TestDatabase database() {
    return database;
  }

  public void onReplica(String sql) throws SQLException {
    Instance.execute(replica.adminUrl(), sql);
  }

  @Override
  public void close() {
    replica.stop();
    primary.stop();
  }
}
