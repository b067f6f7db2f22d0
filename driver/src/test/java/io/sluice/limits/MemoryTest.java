package io.sluice.limits;

import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.SCAN;
import static io.sluice.limits.Items.blockedOn;
import static io.sluice.limits.Items.execute;
import static io.sluice.limits.Items.limits;
import static io.sluice.limits.Items.rig;
import static io.sluice.limits.Items.scan;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Savepoint;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code memory_limit} and {@code statement_mem}. */
class MemoryTest {
  private static final String[] MYQUEUE = {
    "default_queue = myqueue",
    "queue.myqueue.active_statements = 20",
    "queue.myqueue.memory_limit = 2000MB",
    "pool_size = 30"
  };
  private static final String WORK_MEM = "select current_setting('work_mem') from item limit 1";

  private static String hint(String memory) {
    return "/*+ SET_VAR(statement_mem=" + memory + ") */ ";
  }

  @ParameterizedTest
  @MethodSource("io.sluice.limits.Items#everywhere")
  void myqueueRunsTwentyAtOnceOrFourOf500MB(Server server, Way way) throws Exception {
    try (Rig rig = new Rig(server, way, MYQUEUE)) {
      if (rig.pool != null) {
        rig.pool.setMaximumPoolSize(30);
      }
      assertRunsAtOnce(20, rig, "", "active_statements");
      assertRunsAtOnce(4, rig, hint("500MB"), "memory_limit");
    }
  }

  private static void assertRunsAtOnce(int count, Rig rig, String hint, String limit)
      throws SQLException {
    Rig.Gate gate = rig.gate();
    List<Task<String>> all =
        Stream.generate(() -> rig.submit(hint + gate.sql)).limit(count + 1).toList();
    assertThat(rig.running("myqueue")).isEqualTo(count);
    assertThat(limits(rig, "myqueue").memory.used()).isEqualTo(2000L << 20);
    assertThat(blockedOn(rig)).containsExactly(limit);
    gate.open();
    all.forEach(Task::result);
  }

  @ParameterizedTest
  @CsvSource({
    "max_statement_mem = 1GB, 1500MB, max_statement_mem",
    "max_statement_mem = 9GB, 3000MB, memory_limit"
  })
  void aRequestAboveALimitIsAnError(String setting, String memory, String limit) throws Exception {
    try (Rig rig = rig(H2, Way.URL, setting, "queue.pg_default.memory_limit = 2GB")) {
      assertThatThrownBy(() -> rig.query(hint(memory) + SCAN))
          .isInstanceOf(SQLDataException.class)
          .hasMessageContainingAll(memory, limit);
    }
  }

  @Test
  void aCostOnlyQueueChargesMemoryInProportionToCost() throws Exception {
    try (Rig rig =
        rig(
            H2,
            Way.URL,
            "default_queue=q",
            "queue.q.max_cost=8000",
            "queue.q.memory_limit=2000MB")) {
      Rig.Gate gate = rig.gate();
      rig.submit(scan(rig, gate));
      assertThat(limits(rig, "q").memory.used()).isEqualTo(500L << 20);
      rig.submit(gate.sql);
      assertThat(limits(rig, "q").memory.used()).isEqualTo((500L + 125) << 20);
    }
  }

  @ParameterizedTest
  @CsvSource({"URL, true", "URL, false", "DATA_SOURCE, true", "DATA_SOURCE, false"})
  void postgresHasTheMemoryForOneStatementAlsoIfItFails(Way way, boolean autoCommit)
      throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, "queue.pg_default.max_cost = 1e9");
        Connection connection = rig.connect()) {
      connection.setAutoCommit(autoCommit);
      assertThat(Rig.query(connection, hint("37MB") + WORK_MEM)).isEqualTo("37MB");
      assertThat(Rig.query(connection, WORK_MEM)).isEqualTo("4MB");

      Savepoint before = autoCommit ? null : connection.setSavepoint();
      assertThatThrownBy(() -> execute(connection, hint("37MB") + "select 1 / (n - n) from item"))
          .hasMessageContaining("division by zero");
      if (!autoCommit) {
        connection.rollback(before);
      }
      assertThat(Rig.query(connection, WORK_MEM)).isEqualTo("4MB");

      assertThat(Rig.query(connection, hint("37MB") + WORK_MEM + ";" + LOOKUP)).isEqualTo("4MB");
    }
  }

  @ParameterizedTest
  @EnumSource
  void postgresHasItsOwnMemoryBackAfterATimeout(Way way) throws Exception {
    try (Rig rig =
            rig(POSTGRESQL, way, "queue.q.active_statements=1", "queue.q.statement_timeout=50ms");
        Connection connection = rig.connect()) {
      String endless = hint("37MB") + rig.gate().sql;
      try (var ignored = Workload.current().withQueue("q").open()) {
        assertThatThrownBy(() -> execute(connection, endless))
            .isInstanceOf(SQLTimeoutException.class);
      }
      assertThat(Rig.query(connection, WORK_MEM)).isEqualTo("4MB");
    }
  }

  @ParameterizedTest
  @EnumSource
  void theHintBeatsTheConnectionsMemoryWhichTheNextBorrowerDoesNotGet(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way)) {
      try (Connection connection = rig.connect()) {
        execute(connection, "set statement_mem = '500MB'");
        assertThat(Rig.query(connection, WORK_MEM)).isEqualTo("500MB");
        assertThat(Rig.query(connection, hint("9MB") + WORK_MEM)).isEqualTo("9MB");
      }
      assertThat(rig.query(WORK_MEM)).isEqualTo("4MB");
    }
  }
}
