package io.sluice.stopping;

import static io.sluice.stopping.Refused.column;
import static io.sluice.stopping.Refused.in;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.servers.Product;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlineTest {
  private static final String QUERY = "select x from system_range(1, 1)";
  private static final Workload BRIEF = Workload.current().withTimeout(Duration.ofMillis(300));
  private static final Workload PAST = Workload.current().withTimeout(Duration.ZERO);

  private static Refusal missed(Callable<?> work) {
    SQLException thrown = catchThrowableOfType(SQLException.class, () -> in(BRIEF, work));
    Refusal refusal = Refused.of(thrown);
    assertThat(thrown.getSQLState()).isEqualTo("57014");
    assertThat(refusal.reason()).isEqualTo(Reason.DEADLINE);
    assertThat(refusal.retryAfter()).isEmpty();
    return refusal;
  }

  static Stream<Arguments> servers() {
    return Rig.cases(Server.POSTGRESQL);
  }

  @ParameterizedTest
  @MethodSource("servers")
  void itEndsARunAndAWait(Product product, Way way) throws Exception {
    try (Rig rig = new Rig(product, way, "queue.pg_default.active_statements=1");
        Connection connection = rig.connect()) {
      Rig.Gate gate = rig.gate();
      missed(() -> Rig.query(connection, gate.sql));

      rig.submit(gate.sql);
      assertThat(missed(() -> Rig.query(connection, gate.sql)).started()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"#", "queue.pg_default.max_connections=1"})
  void itEndsACheckout(String settings) throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.DATA_SOURCE, settings)) {
      rig.pool.setMaximumPoolSize(1);
      rig.pool.setConnectionTimeout(600_000);
      try (Connection unused = rig.connect()) {
        Task.start(() -> missed(rig::connect)).result();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void pastItNothingStartsButATransactionCanEnd(Way way) throws Exception {
    try (Rig rig = new Rig(Server.POSTGRESQL, way, "#");
        Connection connection = rig.connect()) {
      rig.database.execute("create table t(n int)");
      connection.setAutoCommit(false);
      Rig.query(connection, "insert into t values (1)");

      try (var scope = PAST.open()) {
        for (String sql : List.of("select 1", "insert into t values (2)", "drop table t")) {
          assertThat(Refused.by(() -> Rig.query(connection, sql)).reason())
              .isEqualTo(Reason.DEADLINE);
        }
        Rig.query(connection, "reset search_path");
        Rig.query(
            connection, "select set_config('app.tenant', '', false), set_config('a.b', '', false)");
        connection.commit();
      }

      assertThat(rig.database.queryLong("select count(*) from t")).isOne();
    }
  }

  @Test
  void aScopeStartsItsOwnAndKeepsAnEarlierOneWhichATaskInherits() throws Exception {
    Workload hour = Workload.current().withTimeout(Duration.ofHours(1));
    assertThat(hour.timeLeft()).isEmpty();

    Callable<Duration> left = () -> Workload.current().timeLeft().orElse(null);
    try (var scope = hour.open()) {
      assertThat(in(Workload.current().withTimeout(Duration.ofDays(999_999)), left).toMinutes())
          .isBetween(55L, 60L);
      assertThat(
              in(Workload.current().withTimeout(Duration.ofMinutes(1)).withTag("t"), left)
                  .toMinutes())
          .isLessThanOrEqualTo(1);
      assertThat(Task.start(Workload.current().wrap(left)).result()).isNotNull();
      assertThat(in(Workload.current().withoutTimeout(), left)).isNull();
    }
  }

  @Test
  void observeModeOnlyCountsIt() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.DATA_SOURCE, "mode=observe")) {
      assertThat(in(PAST, () -> rig.query(QUERY))).isEqualTo("1");
      assertThat(column(rig, "SHOW RESOURCE QUEUES", "would_refuse_for"))
          .containsExactly("deadline=1");
    }
  }
}
