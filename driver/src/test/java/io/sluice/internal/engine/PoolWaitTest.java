package io.sluice.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A wait for a pooled connection, to which the test tells the time. */
class PoolWaitTest {
  private static final String TURN = "select next value for turns from system_range(1, 1)";

  @ParameterizedTest
  @CsvSource({"55, 2", "65, 1"})
  void aWaiterPastHalfOfThePoolsTimeoutGoesBeforeLaterOnesOfHigherPriority(int seconds, String turn)
      throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.DATA_SOURCE, "pool_size=1")) {
      rig.pool.setConnectionTimeout(120_000);
      rig.database.execute("create sequence turns");
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      Task<String> early = rig.submit("/*+ query_priority=low */" + TURN);
      Execution waiter =
          rig.engine().executions().stream()
              .filter(each -> each.waitingFor() != null)
              .findAny()
              .orElseThrow();
      Task.until("it slept", () -> LockSupport.getBlocker(waiter.thread) instanceof Wait);

      waiter.wait.attend(TimeUnit.SECONDS.toNanos(seconds));
      rig.submit("/*+ query_priority=high */" + TURN);
      gate.open();
      assertThat(early.result()).isEqualTo(turn);
    }
  }
}
