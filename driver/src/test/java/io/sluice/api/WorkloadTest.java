package io.sluice.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLDataException;
import java.sql.SQLNonTransientException;
import java.sql.Statement;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkloadTest {
  private static final String QUERY = "select count(*) from information_schema.users";

  @Test
  void scopesNestAndRestore() {
    try (var outer = Workload.current().withQueue("Reports").withTenant("acme").open()) {
      try (var inner = Workload.current().withTenant("other").open()) {
        assertThat(Workload.current().queue()).isEqualTo("reports");
        assertThat(Workload.current().tenant()).isEqualTo("other");
      }
      assertThat(Workload.current().tenant()).isEqualTo("acme");
    }
    assertThat(Workload.current().queue()).isNull();
  }

  @Test
  void wrapCrossesThreadsAndAScopeDoesNot() {
    Workload export = Workload.current().withTag("export");
    Runnable check = () -> assertThat(Workload.current()).isSameAs(export);
    Task.start(Executors.callable(export.wrap(check))).result();
    try (var scope = export.open()) {
      assertThat(Task.start(() -> Workload.current().tag()).result()).isNull();
      assertThat(Task.start(Executors.callable(scope::close)).failure())
          .isInstanceOf(IllegalStateException.class);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void anUnknownQueueFailsStatementsButNotARollbackOrATestQuery(Way way) throws Exception {
    try (Rig rig = new Rig(Server.H2, way, "bands=on");
        Connection connection = rig.connect();
        var scope = Workload.current().withQueue("nowhere").open()) {
      assertThat(catchThrowable(() -> Rig.query(connection, QUERY)))
          .isInstanceOfSatisfying(
              SQLDataException.class, e -> assertThat(e.getSQLState()).isEqualTo("22023"));
      assertThat(Rig.query(connection, "select 1")).isEqualTo("1");
      assertThat(Rig.query(connection, "rollback")).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aRuleRejectsDdlAndBatchEntriesButNotUnmanagedWork(Way way) throws Exception {
    try (Rig rig =
            new Rig(
                Server.H2,
                way,
                "queue.pg_default.active_statements=1",
                "queue.pg_default.max_queued=0",
                "rule.ddl.sql_like=create table%",
                "rule.ddl.reject=Use a migration");
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      assertThat(catchThrowable(() -> statement.execute("create table t(x int)")))
          .hasMessageContaining("Use a migration")
          .isInstanceOfSatisfying(
              SQLNonTransientException.class, e -> assertThat(e.getSQLState()).isEqualTo("53000"));
      statement.addBatch("delete from u");
      statement.addBatch("create table t(x int)");
      assertThat(Refusal.find(catchThrowable(statement::executeBatch)).map(Refusal::reason))
          .contains(Refusal.Reason.RULE);
      rig.submit(rig.gate().sql);
      try (var scope = Workload.unmanaged().open()) {
        statement.execute("create table t(x int)");
        assertThat(statement.executeUpdate("insert into t values (1)")).isEqualTo(1);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void modeOffPassesEverythingThrough(Way way) throws Exception {
    try (Rig rig =
        new Rig(
            Server.H2,
            way,
            "mode=off",
            "queue.pg_default.active_statements=1",
            "rule.r.kind=select",
            "rule.r.reject=no")) {
      rig.submit(rig.gate().sql);
      assertThat(rig.query("/*+ query_priority=99 */" + QUERY)).isNotNull();
      assertThat(rig.running("pg_default")).isZero();
    }
  }
}
