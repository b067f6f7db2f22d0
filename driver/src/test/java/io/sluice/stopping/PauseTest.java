package io.sluice.stopping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Sluice;
import io.sluice.servers.Product;
import io.sluice.servers.ReplicatedPostgres;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PauseTest {
  private static final String PAUSE = "queue.pg_default.pause_when=select max(n) from behind";
  private static final String WRITE = "insert into t values (1)";

  private static Rig rig(Product product, Way way, String... settings) throws Exception {
    Rig rig = new Rig(product, way, settings);
    rig.database.execute("create table behind(n int)", "create table t(n int)");
    return rig;
  }

  private static Task<String> awaitPause(Rig rig, Callable<String> write) {
    Task<String> job =
        Task.start(
            () -> {
              while (rig.database.queryLong("select count(*) from behind") > 0) {
                write.call();
              }
              return "done";
            });
    awaitLastingWait(rig);
    return job;
  }

  /** A wait for the first answer is shorter. */
  private static void awaitLastingWait(Rig rig) {
    Task.until(
        "the job paused",
        () ->
            rig.show("SHOW QUEUE ACTIVITY").stream()
                .anyMatch(
                    row ->
                        "pause_when".equals(row.get("waiting_for"))
                            && (Long) row.get("age") > 500));
  }

  static Stream<Arguments> servers() {
    return Stream.of(
        Arguments.of(Server.H2, Way.URL), Arguments.of(Server.MARIADB, Way.DATA_SOURCE));
  }

  @ParameterizedTest
  @MethodSource("servers")
  void whileItHoldsOnlyATransactionThatHasBegunGoesOn(Product product, Way way) throws Exception {
    try (Rig rig = rig(product, way, PAUSE);
        Connection open = rig.connect()) {
      open.setAutoCommit(false);
      Rig.query(open, WRITE);
      rig.database.execute("insert into behind values (5)");

      Task<String> job = awaitPause(rig, () -> rig.query(WRITE));

      assertThat(Rig.query(open, WRITE)).isEqualTo("1");
      open.commit();
      rig.database.execute("delete from behind");
      assertThat(job.result()).isEqualTo("done");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select * from missing",
        "select pg_sleep(60) is null",
        "select 'no'",
        "insert into t values (1) returning 0"
      })
  void aQueryThatFailsHangsOrWritesPausesTheQueue(String query) throws Exception {
    try (Rig rig =
        rig(
            Server.POSTGRESQL,
            Way.DATA_SOURCE,
            "queue.pg_default.pause_when=" + query,
            "queue.pg_default.queue_timeout=500ms")) {
      assertThatThrownBy(() -> rig.query(WRITE)).hasMessageContaining("for pause_when");
      assertThat(rig.database.queryLong("select count(*) from t")).isZero();
    }
  }

  @Test
  void aJobThatHoldsTheWholePoolPausesAndGoesOn() throws Exception {
    try (Rig rig = rig(Server.POSTGRESQL, Way.DATA_SOURCE, PAUSE, "pool_release=close")) {
      rig.pool.setMaximumPoolSize(1);
      rig.database.execute("insert into behind values (1)");
      try (Connection only = rig.connect()) {
        Task<String> job = awaitPause(rig, () -> Rig.query(only, WRITE));
        assertThat(rig.database.queryLong("select count(*) from t")).isZero();

        rig.database.execute("delete from behind");

        assertThat(job.result()).isEqualTo("done");
        assertThat(only.getAutoCommit() && !only.isReadOnly()).isTrue();
      }
    }
  }

  @Test
  void aTransactionThatHasOnlySetItselfUpPausesUnlessThatKeepsTheQueryFromRunning()
      throws Exception {
    try (Rig rig = rig(Server.POSTGRESQL, Way.DATA_SOURCE, PAUSE)) {
      rig.pool.setMaximumPoolSize(1);
      rig.database.execute("insert into behind values (1)");
      Callable<String> write =
          () -> {
            try (Connection connection = rig.connect()) {
              connection.setAutoCommit(false);
              Rig.query(connection, "set local app.tenant = 'acme'");
              return Rig.query(connection, WRITE);
            }
          };
      assertThat(Task.start(write).result()).isEqualTo("1");

      rig.pool.setMaximumPoolSize(2);
      Task<String> job = awaitPause(rig, write);
      rig.database.execute("delete from behind");
      assertThat(job.result()).isEqualTo("done");
    }
  }

  @Test
  void theOverlayCannotSetIt() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL, "#")) {
      Files.write(
          rig.settings.resolveSibling("sluice.auto.properties"),
          List.of("overlay_format=1", PAUSE));

      assertThat(rig.engine().router().defaultQueue().settings().pauseWhen()).isNull();
    }
  }

  @Test
  void anUnchangedBatchJobPausesWhileAReplicaLagsAndGoesOnAfter(@TempDir Path folder)
      throws Exception {
    Path settings =
        Files.writeString(
            folder.resolve("sluice.properties"),
            """
        queue.batch.pause_when = select max(pg_current_wal_lsn() - replay_lsn) > 1000000 from pg_stat_replication
        rule.batch.table = t
        rule.batch.queue = batch
        """);
    try (ReplicatedPostgres postgres = new ReplicatedPostgres();
        Connection connection =
            DriverManager.getConnection(postgres.database().sluiceUrl(settings))) {
      TestDatabase primary = postgres.database();
      primary.execute("create table t(n int)");
      postgres.onReplica("select pg_wal_replay_pause()");
      AtomicBoolean wanted = new AtomicBoolean(true);
      Task<String> job =
          Task.start(
              () -> {
                while (wanted.get()) {
                  Rig.query(connection, "insert into t select generate_series(1, 100)");
                }
                return "done";
              });

      Task.until(
          "the job had paused for 1.5 s",
          () ->
              Sluice.execute(settings.toString(), "SHOW QUEUE ACTIVITY").stream()
                  .anyMatch(
                      row ->
                          "pause_when".equals(row.get("waiting_for"))
                              && (Long) row.get("age") > 1500));
      long written = primary.queryLong("select count(*) from t");
      wanted.set(false);
      postgres.onReplica("select pg_wal_replay_resume()");

      assertThat(job.result()).isEqualTo("done");
      assertThat(primary.queryLong("select count(*) from t")).isEqualTo(written + 100);
    }
  }
}
