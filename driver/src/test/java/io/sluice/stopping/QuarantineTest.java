package io.sluice.stopping;

import static io.sluice.stopping.Refused.column;
import static io.sluice.stopping.Refused.in;
import static io.sluice.stopping.Refused.tenant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.api.Refusal.Reason;
import io.sluice.servers.Product;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class QuarantineTest {
  private static final String NAP = "select pg_sleep(%s) from t";

  private static Rig rig(Product product, Way way, String... more) throws Exception {
    Rig rig =
        new Rig(
            product,
            way,
            Stream.concat(
                    Stream.of(
                        "queue.pg_default.statement_timeout=400ms",
                        "queue.pg_default.quarantine_after=2"),
                    Stream.of(more))
                .toArray(String[]::new));
    rig.database.execute(
        "create table t(n int)", "insert into t values (1)", "create table u(n int)");
    return rig;
  }

  private static void timesOut(Rig rig, String sql, int times) {
    for (int i = 0; i < times; i++) {
      assertThat(Refused.by(() -> rig.query(sql)).reason()).isEqualTo(Reason.STATEMENT_TIMEOUT);
    }
  }

  private static void awaitRule(Rig rig) {
    Task.until("there was a rule", () -> !rig.show("SHOW QUEUE RULES").isEmpty());
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aRunawayIsRejectedForItsTenantAloneOutsideTransactionsUntilItsRuleIsDropped(Way way)
      throws Exception {
    try (Rig rig = rig(Server.POSTGRESQL, way)) {
      Task.until(
          "it was quarantined",
          () ->
              in(tenant("acme"), () -> Refused.by(() -> rig.query(NAP.formatted(60)))).reason()
                  == Reason.QUARANTINE);

      SQLException refused =
          catchThrowableOfType(
              SQLException.class, () -> in(tenant("acme"), () -> rig.query(NAP.formatted(0))));
      assertThat(refused.getSQLState()).isEqualTo("53000");
      assertThat(Refused.of(refused).retryAfter()).contains(Duration.ofSeconds(30));
      in(tenant("globex"), () -> rig.query(NAP.formatted(0)));
      rig.query(NAP.formatted(0));
      try (var scope = tenant("acme").open();
          Connection connection = rig.connect()) {
        connection.setAutoCommit(false);
        Rig.query(connection, "select n from t");
        Rig.query(connection, NAP.formatted(0));
      }
      assertThat(column(rig, "SHOW QUEUE RULES", "source")).containsExactly("quarantine");
      assertThat(rig.settings.resolveSibling("sluice.auto.properties")).doesNotExist();

      rig.show("DROP QUEUE RULE " + column(rig, "SHOW QUEUE RULES", "name").get(0));
      in(tenant("acme"), () -> rig.query(NAP.formatted(0)));
    }
  }

  @Test
  void withAQuarantineQueueItRunsThereAndOtherTenantsDoNot() throws Exception {
    try (Rig rig =
        rig(
            Server.POSTGRESQL,
            Way.DATA_SOURCE,
            "queue.pg_default.quarantine_queue=slow",
            "queue.slow.active_statements=1")) {
      Rig.Gate gate = rig.gate();
      timesOut(rig, gate.sql, 2);
      awaitRule(rig);

      rig.submit(gate.sql);

      assertThat(rig.running("slow")).isOne();
      assertThat(in(tenant("acme"), () -> column(rig, "EXPLAIN QUEUE " + gate.sql, "queue")))
          .containsExactly("pg_default");
    }
  }

  @Test
  void aRunawayThatHoldsThePoolForLongerThanItsTimeoutIsQuarantined() throws Exception {
    try (Rig rig = rig(Server.POSTGRESQL, Way.DATA_SOURCE)) {
      rig.show(
          "ALTER RESOURCE QUEUE pg_default WITH (STATEMENT_TIMEOUT=1500ms, QUARANTINE_AFTER=1)");
      rig.pool.setMaximumPoolSize(1);
      rig.query("select n from t");
      rig.pool.setConnectionTimeout(250);

      timesOut(rig, NAP.formatted(60), 1);

      awaitRule(rig);
    }
  }

  @Test
  void oneUsersBadSearchAndWritesQuarantineNothing() throws Exception {
    try (Rig rig = rig(Server.POSTGRESQL, Way.DATA_SOURCE)) {
      for (int i = 0; i < 20; i++) {
        rig.query(NAP.formatted(0));
      }

      timesOut(rig, NAP.formatted(60), 3);
      timesOut(rig, "update t set n = 2 where pg_sleep(60) is null", 3);

      assertThat(rig.show("SHOW QUEUE RULES")).isEmpty();
    }
  }

  /** The shape has no good run to its name, and all other shapes are well. */
  @ParameterizedTest
  @MethodSource("servers")
  void aMigrationsTableLockQuarantinesNothing(Product product, Way way) throws Exception {
    try (Rig rig = rig(product, way);
        Connection migration = rig.database.connect()) {
      migration.setAutoCommit(false);
      Rig.query(
          migration,
          product == Server.POSTGRESQL ? "alter table t add m int" : "lock tables t write");

      for (int i = 0; i < 3; i++) {
        timesOut(rig, "select n from t", 1);
        rig.query("select n from u");
      }

      assertThat(rig.show("SHOW QUEUE RULES")).isEmpty();
    }
  }

  static Stream<Arguments> servers() {
    return Rig.cases(Server.POSTGRESQL, Server.MARIADB);
  }

  @Test
  void aStallOfMostShapesQuarantinesNothing() throws Exception {
    try (Rig rig = rig(Server.POSTGRESQL, Way.DATA_SOURCE)) {
      Rig.Gate stall = rig.gate();
      for (int round = 0; round < 3; round++) {
        List<Task<String>> all =
            IntStream.range(0, 4).mapToObj(i -> rig.submit(stall.sql + " as c" + i)).toList();
        all.forEach(
            task ->
                assertThat(Refused.of(task.failure()).reason())
                    .isEqualTo(Reason.STATEMENT_TIMEOUT));
      }

      assertThat(rig.show("SHOW QUEUE RULES")).isEmpty();
    }
  }

  @Test
  void inObserveModeItIsOnlyCounted() throws Exception {
    try (Rig rig = rig(Server.POSTGRESQL, Way.URL, "mode=observe")) {
      Task.until(
          "it was predicted",
          () -> {
            rig.query(NAP.formatted(0.45));
            return column(rig, "SHOW RESOURCE QUEUES", "would_refuse_for")
                .toString()
                .contains("quarantine");
          });
    }
  }
}
