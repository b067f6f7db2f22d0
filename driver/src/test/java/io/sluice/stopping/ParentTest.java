package io.sluice.stopping;

import static io.sluice.stopping.Refused.in;
import static io.sluice.stopping.Refused.tenant;
import static io.sluice.stopping.Refused.waitingFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParentTest {
  private static final String QUERY = "select x from system_range(1, 1)";

  private static Rig rig(String limit) throws Exception {
    return new Rig(
        Server.H2,
        Way.DATA_SOURCE,
        "queue.all." + limit,
        "queue.all.max_cost=-1",
        "queue.a.parent=all",
        "queue.b.parent=all",
        "deadlock_timeout=60m");
  }

  private static Task<String> submit(Rig rig, String queue, String sql) throws Exception {
    return in(tenant("acme").withQueue(queue), () -> rig.submit(sql));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "active_statements",
        "tenant_active_statements",
        "max_connections",
        "tenant_max_connections"
      })
  void childrenAndTheirParentShareItsLimit(String limit) throws Exception {
    try (Rig rig = rig(limit + "=1")) {
      Rig.Gate gate = rig.gate();
      submit(rig, "a", gate.sql);
      List<Task<String>> waiters = List.of(submit(rig, "b", QUERY), submit(rig, "all", QUERY));

      Task.until("both waited", () -> waitingFor(rig).size() == 2);
      assertThat(waitingFor(rig)).containsExactly(limit + " of all", limit);
      assertThat(rig.query(QUERY)).isEqualTo("1");

      gate.open();
      waiters.forEach(Task::result);
    }
  }

  @Test
  void theParentsMaxQueuedAndModeApplyToItsChildrenAndItCannotBeDropped() throws Exception {
    try (Rig rig = rig("active_statements=1")) {
      rig.show("ALTER RESOURCE QUEUE all WITH (MAX_QUEUED=1)");
      submit(rig, "a", rig.gate().sql);
      Task<String> waiter = submit(rig, "a", QUERY);

      assertThat(submit(rig, "b", QUERY).failure())
          .hasMessageContaining("no room in max_queued of all");
      assertThatThrownBy(() -> rig.show("DROP RESOURCE QUEUE all"))
          .hasMessageContaining("used by queue \"a\"");
      rig.show("ALTER RESOURCE QUEUE all WITH (MODE=observe)");
      assertThat(waiter.result()).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      CREATE RESOURCE QUEUE c WITH (PARENT=a) | may not have a parent itself
      ALTER RESOURCE QUEUE all WITH (PARENT=all) | may not have a parent itself
      ALTER RESOURCE QUEUE a WITH (MODE=off) | the same as its parent
      ALTER RESOURCE QUEUE a WITH (SCOPE=cluster) | the same as its parent
      ALTER RESOURCE QUEUE a WITH (TENANT_ACTIVE_STATEMENTS=1) | not for both
      """)
  void whatCannotWorkIsRefused(String sql, String why) throws Exception {
    try (Rig rig = rig("tenant_active_statements=2")) {
      assertThatThrownBy(() -> rig.show(sql)).hasMessageContaining(why);
    }
  }

  @Test
  void theParentsMaxCostRejectsAChildsStatement() throws Exception {
    try (Rig rig =
        new Rig(Server.POSTGRESQL, Way.URL, "queue.all.max_cost=1", "queue.a.parent=all")) {
      assertThat(submit(rig, "a", "select count(*) from pg_class").failure())
          .hasMessageContaining("over max_cost of 1");
    }
  }
}
