package io.sluice.internal.config;

import static io.sluice.internal.config.Settings.NONE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.LikePattern;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Values;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static Settings of(String... lines) {
    Map<String, String> values = new HashMap<>();
    for (String line : lines) {
      values.put(line.substring(0, line.indexOf('=')), line.substring(line.indexOf('=') + 1));
    }
    return TestSettings.of(values);
  }

  private static List<String> problems(String... lines) {
    try {
      of(lines);
      return List.of();
    } catch (IllegalArgumentException e) {
      return ((ConfigException) e.getCause()).problems();
    }
  }

  @Test
  void withNoSettingsNothingIsLimited() {
    Settings settings = TestSettings.DEFAULTS;
    BandLimits open = new BandLimits(NONE, NONE);
    Map<Band, BandLimits> bands =
        Map.of(Band.LOWEST, open, Band.LOW, open, Band.NORMAL, open, Band.HIGH, open);
    QueueSettings queue =
        new QueueSettings(
            "pg_default",
            Mode.ENFORCE,
            NONE,
            Double.POSITIVE_INFINITY,
            0,
            false,
            NONE,
            QueueWeight.MEDIUM,
            NONE,
            MINUTES.toNanos(5),
            NONE,
            Values.UNSET,
            39,
            NONE,
            NONE,
            NONE,
            NONE,
            NONE,
            NONE,
            TimeBudget.NONE,
            TimeBudget.NONE,
            null,
            null,
            null,
            bands);

    assertThat(settings)
        .isEqualTo(
            new Settings(
                "pg_default",
                Map.of("pg_default", queue),
                Map.of(),
                List.of(),
                Mode.ENFORCE,
                false,
                125L << 20,
                2000L << 20,
                null,
                false,
                true,
                NONE,
                Values.UNSET,
                SECONDS.toNanos(5),
                SECONDS.toNanos(1),
                NONE,
                null,
                NONE,
                PoolRelease.TRANSACTION,
                null,
                Set.of(),
                true,
                null,
                List.of(),
                settings.all()));
    assertThat(queue.asksCost()).isFalse();
  }

  @Test
  void everyGlobalKeyReachesItsField() {
    Settings settings =
        of(
            "queue.b.max_cost=1",
            "default_queue=B",
            "mode=Observe",
            "resource_select_only=true",
            "statement_mem=64kB",
            "max_statement_mem=1 GB",
            "database.cpus=8",
            "cpu_quota_concurrency=3",
            "workers_per_cpu_quota=5",
            "px_workers_per_cpu_quota=2",
            "large_query_worker_percentage=50",
            "parallel_pipeline_task_num=AUTO",
            "large_query_threshold=1.5s",
            "deadlock_timeout=200ms",
            "pool_size=12",
            "pool_reserve=3",
            "pool_max_queued=0",
            "pool_release=Trusted",
            "dialect=MariaDB",
            "superusers=Ann, bob@x.org,",
            "admin_sql=off",
            "role.Ann.Lee@X.org.queue=b");

    assertThat(settings)
        .isEqualTo(
            new Settings(
                "b",
                settings.queues(),
                Map.of("ann.lee@x.org", "b"),
                List.of(),
                Mode.OBSERVE,
                true,
                64L << 10,
                1L << 30,
                new Workers(8, 24, 12, 40),
                false,
                true,
                16,
                Values.AUTO,
                MILLISECONDS.toNanos(1500),
                MILLISECONDS.toNanos(200),
                12,
                3L,
                0,
                PoolRelease.TRUSTED,
                DialectName.MARIADB,
                Set.of("ann", "bob@x.org"),
                false,
                null,
                List.of(),
                settings.all()));
    assertThat(settings.queues().keySet()).containsExactly("b", "pg_default");
    assertThat(settings.queues().get("b").mode()).isEqualTo(Mode.OBSERVE);
  }

  @Test
  void everyQueueKeyReachesItsField() {
    QueueSettings queue =
        of(
                "Queue.A.B.mode=off",
                "queue.a.b.active_statements=2",
                "queue.a.b.max_cost=1e6",
                "queue.a.b.min_cost=0.5",
                "queue.a.b.cost_overcommit=TRUE",
                "queue.a.b.memory_limit=2gb",
                "queue.a.b.priority=Max",
                "queue.a.b.max_queued=0",
                "queue.a.b.queue_timeout=-1",
                "queue.a.b.statement_timeout=2min",
                "queue.a.b.query_priority=low",
                "queue.a.b.max_query_priority=20",
                "queue.a.b.tenant_active_statements=1",
                "queue.a.b.tenant_max_queued=3",
                "queue.a.b.max_connections=5",
                "queue.a.b.tenant_max_connections=4",
                "queue.a.b.transaction_timeout=10m",
                "queue.a.b.idle_in_transaction_timeout=30s")
            .queues()
            .get("a.b");

    assertThat(queue)
        .isEqualTo(
            new QueueSettings(
                "a.b",
                Mode.OFF,
                2,
                1e6,
                0.5,
                true,
                2L << 30,
                QueueWeight.MAX,
                0,
                NONE,
                MINUTES.toNanos(2),
                15,
                20,
                1,
                3,
                5,
                4,
                MINUTES.toNanos(10),
                SECONDS.toNanos(30),
                TimeBudget.NONE,
                TimeBudget.NONE,
                null,
                null,
                null,
                queue.bands()));
    assertThat(queue.asksCost()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2030-01-31T18:00:00Z",
        "2030-01-31 18:00:00Z",
        "2030-01-31 18:00:00+00",
        "2030-01-31T23:30+05:30",
        "2030-01-31 23:30:00 +0530"
      })
  void anInstantIsReadAsDatabasesAndShellsPrintIt(String until) {
    assertThat(of("rule.a.tenant=acme", "rule.a.reject=No", "rule.a.until=" + until).rules())
        .extracting(Rule::until)
        .containsExactly(Instant.parse("2030-01-31T18:00:00Z"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2030-01-31 18:00:00", "2030-02-30T18:00:00Z"})
  void anInstantNeedsItsOffsetAndADayThatExists(String until) {
    assertThatThrownBy(() -> of("rule.a.tenant=acme", "rule.a.reject=No", "rule.a.until=" + until))
        .hasMessageContaining("expected an instant");
  }

  @Test
  void rulesComeInNameOrderAndKeepTheCaseOfTheirText() {
    Settings settings =
        of(
            "rule.B.user=Ann",
            "rule.b.application=BI",
            "rule.b.kind=Select",
            "rule.b.table=Shop.Orders",
            "rule.b.sql_like=%Group%",
            "rule.b.tag=Export",
            "rule.b.tenant=Acme",
            "rule.b.override=on",
            "rule.b.until=2030-01-31t18:00+01:00",
            "rule.b.queue=PG_DEFAULT",
            "rule.b.query_priority=7",
            "rule.a.kind=delete",
            "rule.a.reject=Not now");

    assertThat(settings.rules())
        .containsExactly(
            new Rule(
                "a",
                Rule.Source.FILE,
                null,
                null,
                Kind.DELETE,
                null,
                null,
                null,
                null,
                null,
                null,
                Values.UNSET,
                "Not now",
                false,
                null),
            new Rule(
                "b",
                Rule.Source.FILE,
                "ann",
                "BI",
                Kind.SELECT,
                "shop.orders",
                "%Group%",
                null,
                "Export",
                "Acme",
                "pg_default",
                7,
                null,
                true,
                Instant.parse("2030-01-31T17:00:00Z")));
  }

  @Test
  void bandLimitsComeFromTheQueueThenTheGlobalKeyThenTheSwitch() {
    Settings settings =
        of(
            "bands=on",
            "band.low.max_concurrent=3",
            "band.normal.max_queued=9",
            "queue.pg_default.band.normal.max_queued=-1",
            "queue.pg_default.band.low.max_queued=0");

    assertThat(settings.queues().get("pg_default").bands())
        .isEqualTo(
            Map.of(
                Band.LOWEST,
                new BandLimits(20, 200),
                Band.LOW,
                new BandLimits(3, 0),
                Band.NORMAL,
                new BandLimits(20, NONE),
                Band.HIGH,
                new BandLimits(40, 400)));
  }

  @Test
  void anExplicitBandLimitBindsWithBandsOff() {
    assertThat(of("band.high.max_concurrent=3").queues().get("pg_default").bands())
        .containsEntry(Band.HIGH, new BandLimits(3, NONE));
  }

  @ParameterizedTest
  @CsvSource({"0,LOWEST", "9,LOWEST", "10,LOW", "29,NORMAL", "30,HIGH", "39,HIGH"})
  void eachBandHasTenPriorities(int priority, Band band) {
    assertThat(Band.of(priority)).isEqualTo(band);
  }

  @Test
  void largeStatementsAlwaysHaveAWorker() {
    assertThat(of("database.cpus=1", "large_query_worker_percentage=0").workers())
        .isEqualTo(new Workers(1, 4, 1, 10));
  }

  @Test
  void underAutopilotTheWorkersBindOnlyIfOneOfTheirOwnKeysIsSet() {
    assertThat(of("autopilot=on").workers()).isNull();
    Settings cpusAlone = of("autopilot=on", "database.cpus=2");
    assertThat(cpusAlone.workers()).isEqualTo(new Workers(2, NONE, NONE, NONE));
    assertThat(cpusAlone.parallelServersTarget()).isEqualTo(NONE);
    for (String key : List.of("cpu_quota_concurrency=4", "database.scope=local")) {
      assertThat(of("autopilot=on", "database.cpus=2", key).workers())
          .isEqualTo(new Workers(2, 8, 2, 20));
    }
  }

  @Test
  void workerKeysWithoutCpusWarn() {
    assertThat(of("cpu_quota_concurrency=2").warnings())
        .containsExactly(
            "settings: cpu_quota_concurrency: limits nothing until database.cpus is set");
  }

  @Test
  void showGivesEffectiveValues() {
    Settings settings = of("database.cpus=4", "mode=observe", "large_query_threshold=120s");

    assertThat(settings.show("PARALLEL_SERVERS_TARGET")).contains("40");
    assertThat(settings.show("queue.pg_default.mode")).contains("observe");
    assertThat(settings.show("large_query_threshold")).contains("2m");
    assertThat(settings.show("dialect")).contains("");
    assertThat(settings.show("queue.nowhere.mode")).isEmpty();
  }

  @Test
  void whatIsShownReadsBackAsTheSameSettings() {
    Settings settings =
        of(
            "database.cpus=2",
            "bands=on",
            "queue.a.max_cost=12345678.5",
            "queue.a.memory_limit=1500kB",
            "queue.a.queue_timeout=1.5h",
            "superusers=b,a",
            "parallel_pipeline_task_num=auto");
    Map<String, String> shown = new HashMap<>(settings.all());
    shown.values().removeIf(String::isEmpty);

    assertThat(TestSettings.of(shown)).isEqualTo(settings);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      queue.a.active_statement=2 | unknown key; did you mean queue.a.active_statements?
      queues.a.b.max_cost=2 | unknown key; did you mean queue.a.b.max_cost?
      queue.a.band.lwo.max_queued=2 | did you mean queue.a.band.low.max_queued?
      queue.reports.activ=2 | did you mean queue.reports.active_statements?
      queue.reports.memory=2 | did you mean queue.reports.memory_limit?
      rule.reports.like=a | did you mean rule.reports.sql_like?
      default-queue=a | did you mean default_queue?
      sluice.mode=off | did you mean mode?
      queue_timeout=1s | did you mean queue.Q.queue_timeout?
      queue..mode=off | unknown key
      mode=enforec | bad value 'enforec': expected enforce, observe or off; did you mean enforce?
      mode= | no value: expected enforce
      default_queue=pg_defualt | there is no queue 'pg_defualt'; did you mean pg_default?
      role.ann.queue=etl | there is no queue 'etl'
      queue.a.priority=low | the queue 'a' needs active_statements or max_cost
      queue.pg_default.max_cost=5,queue.pg_default.min_cost=6 | min_cost (6) must not exceed max_cost (5)
      queue.a.active_statements=-1,queue.a.memory_limit=1GB | one of them must be a limit
      queue.a.max_cost=-1,queue.a.memory_limit=1GB | one of them must be a limit
      queue.a.active_statements=x,queue.a.memory_limit=1GB | bad value 'x'
      max_statement_mem=1MB | max_statement_mem: statement_mem (125MB) must not exceed
      cpu_quota_concurrency=10 | workers_per_cpu_quota (10) must exceed cpu_quota_concurrency (10)
      cpu_quota_concurrency=12,workers_per_cpu_quota=x | bad value 'x'
      parallel_pipeline_task_num=0 | need database.cpus
      parallel_pipeline_task_num=auto | need database.cpus
      rule.r.user=ann | needs an action
      rule.r.reject=no | needs a condition
      deadlock_timeout=500 | with a unit
      deadlock_timeout=-1 | with a unit
      large_query_threshold=0s | from 1ms
      large_query_threshold=999999999999d | to 365d
      statement_mem=125 | kB, MB or GB
      queue.a.max_cost=0 | above 0
      queue.a.max_cost=NaN | above 0
      queue.a.max_cost=1e999 | above 0
      """)
  void oneSlipIsOneProblemThatNamesIt(String lines, String expected) {
    assertThat(problems(lines.split(","))).singleElement().asString().contains(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-2", "1.5", "1.000", "1,000", "5d", "1e10", "99999999999999999999"})
  void aLimitIsAPositiveWholeNumber(String value) {
    assertThat(problems("queue.a.active_statements=" + value))
        .singleElement()
        .asString()
        .startsWith(
            "settings: queue.a.active_statements: bad value '" + value + "': expected 1 to");
  }

  @Test
  void theValueOfAnUnknownKeyIsNeverShown() {
    assertThat(problems("password=hunter2")).containsExactly("settings: password: unknown key");
  }

  @Test
  void aProblemStaysOnOneLine() {
    assertThat(problems("mode=a\nERROR forged"))
        .singleElement()
        .asString()
        .contains("a\\u000AERROR");
  }

  @Test
  void theMessageCountsWhatItLeavesOut() {
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i < 130; i++) {
      values.put("key" + i, "x");
    }
    assertThatThrownBy(() -> TestSettings.of(values))
        .hasMessageContaining("130 problems")
        .hasMessageEndingWith("and 30 more");
  }

  @Test
  void queuesAreLimitedInNumber() {
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i <= QueueResolver.MOST_QUEUES; i++) {
      values.put("queue.q" + i + ".max_cost", "1");
    }
    assertThatThrownBy(() -> TestSettings.of(values)).hasMessageContaining("at most 10000 queues");
  }

  @Test
  void theDefaultQueuesLimitBindsOnceAnythingIsSet() {
    assertThat(of("superusers=ann").queues().get("pg_default").activeStatements()).isEqualTo(500);
  }

  @Test
  void aLongNameDoesNotMakeAnUnlikeKeyASuggestion() {
    assertThat(problems("queue.reports.slots=2"))
        .containsExactly("settings: queue.reports.slots: unknown key");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      %where id < 10% | select * from t where id < 10
      %slow($1)% | select slow(?)
      %limit 100 | select * from t limit 100
      %price>1.5 % | select * from t where price>1.5 and a
      %state = 'open'% | select * from t where state = 'open'
      %/* report */% | select /* report */ * from t
      %-- report% | select * from t -- report
      """)
  void aPatternWithWhatNoShapeHasIsReported(String pattern, String sql) {
    assertThat(LikePattern.of(pattern).matches(Shape.of(sql, Lexicon.POSTGRESQL).text())).isFalse();
    assertThat(of("rule.r.sql_like=" + pattern, "rule.r.reject=no").warnings())
        .singleElement()
        .asString()
        .contains("rule.r.sql_like: seems to look for a literal");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%t1 %",
        "%2024%",
        "%a\\_2024%",
        "%id < ?%",
        "%\"Q 1\"%",
        "% 2024_a%",
        "%v$1%",
        "%FROM 2024%",
        "%sales-2024%",
        "%id = _1%"
      })
  void aDigitThatMayBePartOfANameIsNoLiteral(String pattern) {
    assertThat(of("rule.r.sql_like=" + pattern, "rule.r.reject=no").warnings()).isEmpty();
  }
}
