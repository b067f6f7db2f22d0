package io.sluice.stopping;

import static io.sluice.stopping.Refused.in;
import static io.sluice.stopping.Refused.tenant;
import static io.sluice.stopping.Refused.waitingFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.api.Refusal.Reason;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimeBudgetTest {
  private static final String QUERY = "select x from system_range(1, 1)";

  /** Runs a statement until the limit is overdrawn, which shows that it is debited as it runs. */
  private static void overdraw(Rig rig) throws Exception {
    Rig.Gate gate = rig.gate();
    Task<String> running = rig.submit(gate.sql);
    Task.until("another was refused", () -> catchThrowable(() -> rig.query(QUERY)) != null);
    gate.open();
    running.result();
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aTenantInDebtIsHeldBackButItsOpenTransactionAndOthersAreNot(Way way) throws Exception {
    try (Rig rig =
            new Rig(
                Server.H2,
                way,
                "queue.pg_default.tenant_time_budget=200ms/1d",
                "queue.pg_default.max_queued=0");
        Connection open = rig.connect()) {
      try (var scope = tenant("acme").open()) {
        open.setAutoCommit(false);
        Rig.query(open, QUERY);
        overdraw(rig);

        SQLException refused = catchThrowableOfType(SQLException.class, () -> rig.query(QUERY));
        assertThat((Throwable) refused)
            .hasMessageContaining("for tenant_time_budget")
            .hasMessageContaining("of 200 ms in use");
        assertThat(Refused.of(refused).retryAfter().orElseThrow())
            .isBetween(Duration.ofSeconds(2), Duration.ofDays(1));
        assertThat(Rig.query(open, QUERY)).isEqualTo("1");
        open.commit();
        Rig.query(open, "set @tenant = 'acme'");
        assertThat(Refused.by(() -> Rig.query(open, QUERY)).reason()).isEqualTo(Reason.FULL);
      }
      assertThat(in(tenant("globex"), () -> rig.query(QUERY))).isEqualTo("1");
      assertThat(rig.query(QUERY)).isEqualTo("1");
    }
  }

  @Test
  void aWaiterStartsWhenTheBudgetIsLifted() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.DATA_SOURCE, "queue.pg_default.max_queued=0")) {
      rig.show("ALTER RESOURCE QUEUE pg_default WITH (TIME_BUDGET=20ms/1d)");
      overdraw(rig);
      rig.show("ALTER RESOURCE QUEUE pg_default WITH (MAX_QUEUED=1)");
      Task<String> waiter = rig.submit(QUERY);
      assertThat(waitingFor(rig)).containsExactly("time_budget");

      rig.show("ALTER RESOURCE QUEUE pg_default WITHOUT (TIME_BUDGET)");

      assertThat(waiter.result()).isEqualTo("1");
    }
  }

  @Test
  void tenantsThatOweNothingAreForgotten() throws Exception {
    try (Rig rig =
        new Rig(Server.H2, Way.DATA_SOURCE, "queue.pg_default.tenant_time_budget=1s/1s")) {
      for (int i = 0; i < 1000; i++) {
        in(tenant("t" + i), () -> rig.query(QUERY));
      }

      Task.until(
          "all were forgotten",
          () -> rig.engine().router().defaultQueue().limits().budgets.tenants() == 0);
    }
  }
}
