package io.sluice.stopping;

import static io.sluice.stopping.Refused.column;
import static io.sluice.stopping.Refused.in;
import static io.sluice.stopping.Refused.tenant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admin.Admin;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.SettingsStore;
import io.sluice.servers.Product;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunTimeRulesTest {
  private static final String QUERY = "select x from system_range(1, 1)";

  private static Rig rig(String... settings) throws Exception {
    return new Rig(Server.H2, Way.DATA_SOURCE, settings);
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aRuleBlocksOneTenantAndItsWaitersUntilItIsDropped(Way way) throws Exception {
    try (Rig rig = new Rig(Server.H2, way, "queue.pg_default.tenant_active_statements=1")) {
      Task<String> running = in(tenant("acme"), () -> rig.submit(rig.gate().sql));
      Task<String> waiting = in(tenant("acme"), () -> rig.submit(QUERY));

      rig.show("CREATE QUEUE RULE stop_acme WITH (TENANT='acme', REJECT='Paused') FOR 30m");

      Refusal refusal = Refused.of(waiting.failure());
      assertThat(refusal.reason()).isEqualTo(Reason.RULE);
      assertThat(refusal.retryAfter().orElseThrow().toMinutes()).isBetween(25L, 30L);
      assertThat(running.isDone()).isFalse();
      for (String other : List.of("Acme", "acme2")) {
        assertThat(in(tenant(other), () -> rig.query(QUERY))).isEqualTo("1");
      }
      assertThat(rig.query(QUERY)).isEqualTo("1");
      assertThat(Refused.by(() -> in(tenant("acme"), () -> rig.query(QUERY))).reason())
          .isEqualTo(Reason.RULE);
      assertThat(rig.show("SHOW QUEUE RULES"))
          .extracting("name", "source", "tenant", "reject")
          .containsExactly(tuple("stop_acme", "sql", "acme", "Paused"));

      rig.openGates();
      rig.show("DROP QUEUE RULE stop_acme");
      assertThat(in(tenant("acme"), () -> rig.query(QUERY))).isEqualTo("1");
      assertThat(overlay(rig)).doesNotContain("acme");
    }
  }

  @Test
  void aBlockedTenantCanStillUnlockAndSetItsSessionBack() throws Exception {
    try (Rig rig = new Rig(Server.POSTGRESQL, Way.DATA_SOURCE, "#");
        var scope = tenant("acme").open();
        Connection connection = rig.connect()) {
      Rig.query(connection, "select pg_advisory_lock(1), set_config('app.tenant', 'acme', false)");
      rig.show("CREATE QUEUE RULE r WITH (TENANT='acme', REJECT=No)");

      assertThat(Rig.query(connection, "select pg_advisory_unlock(1)")).isEqualTo("t");
      assertThat(Rig.query(connection, "select set_config('app.tenant', '', false)")).isEmpty();
      assertThatThrownBy(
              () ->
                  Rig.query(
                      connection, "select set_config('a.b', '', false), count(*) from pg_class"))
          .hasMessageContaining("rejected by rule");
    }
  }

  @Test
  void aTenantWithAnOuterSpaceIsNotTakenForAnother() throws Exception {
    try (Rig rig = rig("#")) {
      assertThatThrownBy(() -> rig.show("CREATE QUEUE RULE r WITH (TENANT='acme ', REJECT=No)"))
          .hasMessageContaining("begins or ends with a space");
    }
  }

  @Test
  void droppingARuleThatReplacedOneOfTheFileDoesNotBringThatBack() throws Exception {
    try (Rig rig = rig("rule.r.kind=select", "rule.r.reject=No")) {
      rig.show("DROP QUEUE RULE r; CREATE QUEUE RULE r WITH (TAG=t, REJECT=No); DROP QUEUE RULE r");

      assertThat(rig.show("SHOW QUEUE RULES")).isEmpty();
    }
  }

  @Test
  void aResetDoesNotTakeAwayAQueueThatIsInUse() throws Exception {
    try (Rig rig = rig("#")) {
      rig.show("CREATE RESOURCE QUEUE x WITH (ACTIVE_STATEMENTS=2)");
      in(Workload.current().withQueue("x"), () -> rig.submit(rig.gate().sql));

      assertThatThrownBy(() -> rig.show("RESET GLOBAL sluice.queue.x.active_statements"))
          .hasMessageContaining("1 running");
    }
  }

  private static String overlay(Rig rig) throws Exception {
    return Files.readString(rig.settings.resolveSibling("sluice.auto.properties"));
  }

  @Test
  void aRuleLapsesByItselfAndThenHoldsOnToNothing() throws Exception {
    try (Rig rig =
        rig(
            "queue.q.active_statements=1",
            "rule.old.kind=select",
            "rule.old.reject=No",
            "rule.old.until=2020-01-01T00:00:00Z")) {
      assertThat(rig.query(QUERY)).isEqualTo("1");
      rig.show("CREATE QUEUE RULE brief WITH (KIND=select, QUEUE=q, REJECT=No) FOR 300 ms");

      Task.until("it lapsed", () -> catchThrowable(() -> rig.query(QUERY)) == null);

      assertThat(rig.show("SHOW QUEUE RULES")).isEmpty();
      rig.show("DROP RESOURCE QUEUE q");
      assertThat(overlay(rig)).doesNotContain("brief");
      rig.show("CREATE QUEUE RULE old WITH (TAG=t, REJECT=No)");
      assertThat(rig.show("SHOW QUEUE RULES"))
          .extracting("kind", "until")
          .containsExactly(tuple(null, null));
    }
  }

  @Test
  void aDroppedRuleOfTheFileStaysAwayWhenItGainsAKeyAndReturnsOnAReset() throws Exception {
    try (Rig rig = rig("rule.r.kind=select", "rule.r.reject=No")) {
      rig.show("DROP QUEUE RULE r");
      rig.edit("rule.r.kind=select", "rule.r.reject=No", "rule.r.query_priority=1");
      assertThat(rig.query(QUERY)).isEqualTo("1");

      rig.show("RESET GLOBAL ALL");

      assertThat(Refused.by(() -> rig.query(QUERY)).retryAfter()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      CREATE QUEUE RULE r WITH (TAG=t, REJECT=No) | already exists
      CREATE QUEUE RULE s WITH (TAG=t) | needs an action
      CREATE QUEUE RULE s WITH (REJECT=No) | needs a condition
      CREATE QUEUE RULE s WITH (TENNANT=a, REJECT=No) | not a valid queue rule option
      CREATE QUEUE RULE s WITH (TAG=t, QUEUE=nope) | there is no queue
      CREATE QUEUE RULE s WITH (TAG=t, REJECT=No) FOR 30 | with a unit
      CREATE QUEUE RULE s WITH (TAG=t, REJECT=No, UNTIL='2030-01-01T00:00') | with its Z or its offset
      DROP QUEUE RULE s | does not exist
      CANCEL STATEMENTS | expected WHERE
      CANCEL STATEMENTS WHERE tag = a OR tag = b | expected the end
      RESET GLOBAL sluice.mdoe | did you mean mode
      ALTER RESOURCE QUEUE pg_default WITH (PAUSE_WHEN='select 1') | only in the file
      """)
  void aBadStatementSaysWhyAndChangesNothing(String sql, String why) throws Exception {
    try (Rig rig = rig("rule.r.tag=t", "rule.r.reject=No")) {
      assertThatThrownBy(() -> rig.show(sql)).hasMessageContaining(why);
      assertThat(column(rig, "SHOW QUEUE RULES", "name")).containsExactly("r");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE QUEUE RULE s WITH (TAG=t, REJECT=No)",
        "DROP QUEUE RULE IF EXISTS s",
        "CANCEL STATEMENTS WHERE tag = t",
        "RESET GLOBAL ALL"
      })
  void onAConnectionEachNeedsASuperuser(String sql) throws Exception {
    try (Rig rig = rig("superusers=other")) {
      assertThatThrownBy(() -> rig.query(sql)).hasMessageContaining("must be superuser");
    }
  }

  @Test
  void anOverridingRuleOutranksTheWorkloadForStatementsAndCheckouts() throws Exception {
    try (Rig rig = rig("queue.fast.active_statements=9", "queue.slow.max_connections=1")) {
      rig.show("CREATE QUEUE RULE a WITH (TENANT=acme, QUEUE=fast, QUERY_PRIORITY=9)");
      rig.show(
          "CREATE QUEUE RULE z WITH (TAG='GET /exports/%', QUEUE=slow, QUERY_PRIORITY=1, OVERRIDE=on)");
      Workload asked = tenant("acme").withQueue("fast").withPriority(30);

      assertThat(in(asked.withTag("GET /exports"), () -> rig.show("EXPLAIN QUEUE " + QUERY)))
          .extracting("queue", "priority")
          .containsExactly(tuple("fast", 30L));
      assertThat(in(asked.withTag("get /exports/{id}"), () -> rig.show("EXPLAIN QUEUE " + QUERY)))
          .extracting("queue", "priority")
          .containsExactly(tuple("slow", 1L));
      try (Connection unused = in(asked.withTag("GET /exports/1"), rig::connect)) {
        assertThat(column(rig, "SHOW QUEUE CONNECTIONS", "queue")).containsExactly("slow");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void cancelStatementsStopsJustThoseThatMatch(Product product, Way way) throws Exception {
    try (Rig rig =
        new Rig(product, way, "superusers=sluice", "queue.pg_default.tenant_active_statements=1")) {
      Rig.Gate gate = rig.gate();
      Task<String> other = in(tenant("globex").withTag("export"), () -> rig.submit(gate.sql));
      List<Task<String>> acmes =
          in(
              tenant("acme").withTag("export"),
              () -> List.of(rig.submit(gate.sql), rig.submit(gate.sql)));
      Object digest = column(rig, "SHOW QUEUE ACTIVITY", "digest").get(0);

      assertThat(rig.query("CANCEL STATEMENTS WHERE tenant = 'acme' AND tag = 'import'"))
          .isEqualTo("0");
      assertThat(
              rig.query(
                  "cancel statements where queue = PG_DEFAULT and tag = 'EX%' and tenant = 'acme' and digest = '"
                      + digest
                      + "'"))
          .isEqualTo("2");

      acmes.forEach(task -> assertThat(task.failure()).isInstanceOf(SQLException.class));
      assertThat(other.isDone()).isFalse();
    }
  }

  static Stream<Arguments> everywhere() {
    return Rig.cases(Server.POSTGRESQL);
  }

  @Test
  void theKillSwitchOutranksEveryQueueAndTheFilesModeDoesNot() throws Exception {
    try (Rig rig =
        rig(
            "mode=observe",
            "queue.pg_default.mode=enforce",
            "queue.pg_default.active_statements=1")) {
      rig.submit(rig.gate().sql);
      Task<String> waiter = rig.submit(QUERY);
      assertThat(waiter.isDone()).isFalse();

      rig.show("SET GLOBAL sluice.mode = observe");

      assertThat(waiter.result()).isEqualTo("1");
      rig.show("RESET GLOBAL sluice.mode");
      assertThat(column(rig, "SHOW RESOURCE QUEUES", "mode")).containsExactly("enforce");
    }
  }

  @Test
  void afterAResetTheFileDecidesAgain() throws Exception {
    try (Rig rig = rig("queue.pg_default.active_statements=1")) {
      rig.show("ALTER RESOURCE QUEUE pg_default WITH (ACTIVE_STATEMENTS=5, MAX_QUEUED=7)");
      rig.show("RESET GLOBAL sluice.queue.pg_default.active_statements");
      rig.edit("queue.pg_default.active_statements=2");

      assertThat(rig.show("SHOW RESOURCE QUEUES"))
          .extracting("active_statements", "max_queued")
          .containsExactly(tuple(2L, 7L));
    }
  }

  @Test
  void aNewStatementTimeoutBindsWhatAlreadyRuns() throws Exception {
    try (Rig rig = new Rig(Server.POSTGRESQL, Way.DATA_SOURCE, "#")) {
      Task<String> running = rig.submit(rig.gate().sql);

      rig.show("SET GLOBAL sluice.queue.pg_default.statement_timeout = 50ms");

      assertThat(Refused.of(running.failure()).reason()).isEqualTo(Reason.STATEMENT_TIMEOUT);
    }
  }

  @Test
  void aRemoteOperatorCannotPinASuperuserAndItsParameterStaysText() throws Exception {
    try (Rig rig = rig("superusers=ann")) {
      Admin admin = new Admin(rig.engine());
      assertThatThrownBy(
              () -> admin.executeRemotely("SET GLOBAL sluice.role.ann.superuser = on", null))
          .hasMessageContaining("superusers cannot be changed");

      String name = "a\\'); RESET GLOBAL ALL; --\nb=c";
      admin.executeRemotely("CREATE QUEUE RULE r WITH (TENANT=?, REJECT=No)", name);

      assertThat(new SettingsStore(ConfigSource.of(rig.settings)).current().rules().get(0).tenant())
          .isEqualTo(name);
    }
  }
}
