package io.sluice.internal.routing;

import static io.sluice.internal.sql.Values.UNSET;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Workload;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.TestSettings;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.SqlCache;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouterTest {
  private static final String QUERY = "select a from orders group by a";

  private final SqlCache<ShapeStats> shapes =
      new SqlCache<>(Lexicon.POSTGRESQL, shape -> new ShapeStats(shape, Lexicon.POSTGRESQL));
  private final Map<String, String> settings = new HashMap<>();
  private SessionSettings who = new SessionSettings("ann", "billing", null, UNSET, UNSET, UNSET);
  private Workload workload = Workload.current();

  RouterTest() {
    for (String queue : new String[] {"a", "b", "c", "d", "e", "f"}) {
      set("queue." + queue + ".active_statements=1");
    }
  }

  private void set(String... lines) {
    for (String line : lines) {
      String[] pair = line.split("=", 2);
      settings.put(pair[0], pair[1]);
    }
  }

  private Route route(String sql) {
    return router(settings, null).route(shapes.plain(sql), who, workload);
  }

  private String queue(String sql) {
    return route(sql).queue().name();
  }

  @Test
  void eachSourceOfAQueueOverridesTheOnesBeforeIt() {
    assertThat(queue(QUERY)).isEqualTo("pg_default");
    set("default_queue=a");
    assertThat(queue(QUERY)).isEqualTo("a");
    set("rule.any.sql_like=%GROUP BY%", "rule.any.queue=b");
    assertThat(queue(QUERY)).isEqualTo("b");
    who = new SessionSettings("ann", null, "c", UNSET, UNSET, UNSET);
    assertThat(queue(QUERY)).isEqualTo("c");
    set("role.ANN.queue=d");
    assertThat(queue(QUERY)).isEqualTo("d");
    set("rule.hers.user=Ann", "rule.hers.queue=e");
    assertThat(queue(QUERY)).isEqualTo("e");
    workload = workload.withQueue("F");
    assertThat(queue(QUERY)).isEqualTo("f");
  }

  @Test
  void eachSourceOfAPriorityOverridesTheOnesBeforeItAndTheQueueCapsThem() {
    assertThat(route(QUERY).priority()).isEqualTo(25);
    assertThat(route("insert into t select * from u").priority()).isEqualTo(5);
    set("queue.pg_default.query_priority=1");
    assertThat(route(QUERY).priority()).isEqualTo(1);
    set("rule.r.kind=select", "rule.r.query_priority=2");
    assertThat(route(QUERY).priority()).isEqualTo(2);
    who = who.withPriority(3);
    assertThat(route(QUERY).priority()).isEqualTo(3);
    workload = workload.withPriority(4);
    assertThat(route(QUERY).priority()).isEqualTo(4);
    assertThat(route("/*+ query_priority=high */" + QUERY).priority()).isEqualTo(35);
    assertThat(route("/*+ query_priority=high */ insert into t values (1)").priority())
        .isEqualTo(4);
    set("queue.pg_default.max_query_priority=20");
    assertThat(route("/*+ query_priority=high */" + QUERY).priority()).isEqualTo(20);
  }

  @ParameterizedTest
  @CsvSource({
    "user, ann, bob",
    "application, Billing, shop",
    "kind, select, update",
    "table, ORDERS, a",
    "sql_like, select%by _, %order by%",
    "tag, export, import"
  })
  void allOfARulesConditionsMustHold(String condition, String holds, String fails) {
    workload = workload.withTag("export");
    set(
        "rule.r.queue=a",
        "rule.r.kind=select",
        "rule.r.user=ann",
        "rule.r." + condition + "=" + holds);
    assertThat(queue(QUERY)).isEqualTo("a");
    set("rule.r." + condition + "=" + fails);
    assertThat(queue(QUERY)).isEqualTo("pg_default");
  }

  @Test
  void eachActionComesFromTheFirstMatchingRuleThatHasIt() {
    set("rule.1.kind=select", "rule.1.query_priority=7");
    set("rule.2.kind=select", "rule.2.query_priority=8", "rule.2.queue=b");
    set("rule.3.kind=select", "rule.3.queue=c", "rule.3.reject=no");
    Route route = route(QUERY);
    assertThat(route.priority()).isEqualTo(7);
    assertThat(route.queue().name()).isEqualTo("b");
    assertThat(route.rejectedBy().name()).isEqualTo("3");
  }

  @Test
  void aValueThatAUserTypedSteersNothing() {
    set("rule.r.sql_like=%group by%", "rule.r.queue=a");
    Route route =
        route("select * from t where a = 'group by /*+ query_priority=39 */' -- group by");
    assertThat(route.queue().name()).isEqualTo("pg_default");
    assertThat(route.priority()).isEqualTo(25);
  }

  @Test
  void aRejectedStatementIsRejectedInsideAScript() {
    set("rule.r.sql_like=truncate%", "rule.r.reject=no");
    assertThat(route(QUERY + "; truncate t").rejectedBy()).isNotNull();
  }

  @Test
  void resourceSelectOnlyLeavesWritesAlone() {
    set("resource_select_only=on");
    assertThat(route(QUERY).queued()).isTrue();
    assertThat(route("create table t as " + QUERY).queued()).isTrue();
    assertThat(route("update t set a = 1").queued()).isFalse();
  }

  @Test
  void badValuesAreNamed() {
    assertThat(route("/*+ query_priority=40 */" + QUERY).badValue()).contains("query_priority");
    assertThat(route("/*+ SET_VAR(statement_mem=3GB) */" + QUERY).badValue())
        .contains("max_statement_mem");
    workload = Workload.current().withPriority(40);
    assertThat(route(QUERY).badValue()).contains("40");
    workload = Workload.current().withQueue("nowhere");
    assertThat(route(QUERY).badValue()).contains("\"nowhere\" does not exist");
  }

  @Test
  void aQueueKeepsItsLimitsWhenTheSettingsChange() {
    Router before = router(settings, null);
    set("queue.a.active_statements=9");
    assertThat(router(settings, before).queue("a").limits()).isSameAs(before.queue("a").limits());
  }

  private static Router router(Map<String, String> values, Router previous) {
    Settings settings = TestSettings.of(values);
    return new Router(settings, settings.rules(), previous);
  }
}
