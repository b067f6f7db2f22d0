package io.sluice.limits;

import static io.sluice.servers.Server.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No spelling that MariaDB takes gets a statement past a full queue or a rule. */
class MySqlSyntaxTest {
  private static Rig rig(String... more) throws Exception {
    String full = "queue.pg_default.active_statements=1\nqueue.pg_default.max_queued=0";
    Rig rig = new Rig(MARIADB, Way.URL, full, String.join("\n", more));
    rig.database.execute(
        "create table orders(n int)", "create table b(n int)", "insert into orders values (1)");
    return rig;
  }

  private static void assertFull(Connection connection, String sql) {
    assertThatThrownBy(() -> Rig.query(connection, sql), sql)
        .hasFieldOrPropertyWithValue("SQLState", "53400");
  }

  @Test
  void aQueryInsideACommandIsQueued() throws Exception {
    try (Rig rig = rig();
        Connection connection = rig.connect()) {
      rig.submit(rig.gate().sql);
      assertFull(connection, "set @n = (select count(*) from orders)");
      assertFull(connection, "show tables where (select count(*) from orders) > 0");
      Rig.query(connection, "set @n = 7");
      Rig.query(connection, "set sql_mode = 'ANSI_QUOTES'");
      assertFull(connection, "select * from \"orders\"");
    }
  }

  @Test
  void aRuleSeesTheNamesOfAnsiQuotes() throws Exception {
    try (Rig rig = rig("rule.r.kind=delete", "rule.r.table=orders", "rule.r.reject=No");
        Connection connection = rig.connect()) {
      assertThat(Rig.query(connection, "delete from b where n in (1, \"orders\") and 1 = 0"))
          .isEqualTo("0");
      Rig.query(connection, "set sql_mode = 'ANSI_QUOTES'");
      assertThat(Rig.query(connection, "delete from \"b\"")).isEqualTo("0");
      for (String sql :
          List.of(
              "delete from \"orders\"",
              "delete from " + connection.getCatalog() + ".\"orders\" where \"n\" <> 'it\\'s'",
              "delete o from b, \"orders\" o",
              "delete o from b right join (\"orders\" o) on true")) {
        assertThatThrownBy(() -> Rig.query(connection, sql), sql)
            .hasFieldOrPropertyWithValue("SQLState", "53000");
      }
      assertThat(rig.database.queryLong("select count(*) from orders")).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lock tables orders read|lock tables b read|unlock tables",
        "lock tables orders write|start transaction|commit",
        "lock tables orders write|begin|rollback",
        "set autocommit = 0|lock tables orders write|unlock tables",
        "flush tables with read lock|begin|unlock tables|commit",
        "flush tables orders with read lock|unlock tables"
      })
  void aConnectionThatFreedItsTablesIsNoLockHolder(String script) throws Exception {
    try (Rig rig = rig();
        Connection connection = rig.connect()) {
      Rig.Gate gate = rig.gate();
      for (String sql : script.split("\\|", -1)) {
        Rig.query(connection, sql);
      }
      rig.submit(gate.sql);
      assertFull(connection, "select n from orders");
    }
  }

  @Test
  void aConnectionThatHoldsTablesIsNotRefusedEvenAfterACommit() throws Exception {
    try (Rig rig = rig("deadlock_timeout=20ms");
        Connection connection = rig.connect()) {
      Rig.Gate gate = rig.gate();
      Rig.query(connection, "lock tables orders write");
      Rig.query(connection, "select release_lock('other')");
      Rig.query(connection, "commit");
      rig.submit(gate.sql);
      assertThat(Rig.query(connection, "select n from orders")).isEqualTo("1");
    }
  }

  @Test
  void theGlobalReadLockOutlastsATransaction() throws Exception {
    try (Rig rig = rig("deadlock_timeout=20ms");
        Connection connection = rig.connect()) {
      Rig.Gate gate = rig.gate();
      Rig.query(connection, "flush tables with read lock");
      Rig.query(connection, "start transaction with consistent snapshot");
      Rig.query(connection, "commit");
      rig.submit(gate.sql);
      assertThat(Rig.query(connection, "select n from orders")).isEqualTo("1");
    }
  }
}
