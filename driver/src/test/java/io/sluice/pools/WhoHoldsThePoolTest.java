package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.Workload;
import io.sluice.internal.runtime.DefaultTags;
import io.sluice.micrometer.SluiceMetrics;
import io.sluice.pools.Pooled.Place;
import io.sluice.testing.Logged;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Map;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;

/** SHOW QUEUE CONNECTIONS, its gauges, and what a pool's timeout says. */
class WhoHoldsThePoolTest {
  private static final String LOOKUP = "select count(*) from t where n = 42";
  private static final Workload BATCH = Workload.current().withQueue("batch");

  private static Pooled pooled(Place place, int size, String... settings) throws Exception {
    Pooled pooled = new Pooled(H2, Brand.HIKARI, place, size, settings);
    pooled.rig.database.execute("create table t(n int)");
    return pooled;
  }

  @Test
  void eachHeldConnectionHasARowOldestFirst() throws Exception {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    try (Pooled pooled =
            pooled(Place.WRAPPER, 7, "queue.batch.active_statements=1", "deadlock_timeout=60m");
        SluiceMetrics metrics = new SluiceMetrics()) {
      metrics.bindTo(registry);
      Rig.Gate gate = pooled.rig.gate();
      pooled.borrow().admitted();
      pooled.borrow(Workload.current().withTenant("acme").withTag("import")).begin(LOOKUP);
      var unusedRunning = pooled.borrow(BATCH).submit(gate.sql);
      Task.until("it ran", () -> pooled.rig.isRunning(1));
      Borrower pinned = pooled.borrow(BATCH);
      pinned.call(
          own -> {
            own.setSchema("PUBLIC");
            return null;
          });
      var unusedHolding = pinned.submit(LOOKUP);
      var unusedDetached = pooled.borrow(BATCH).submit(LOOKUP);
      pooled.rig.awaitWaiting(2);
      pooled.borrow().call(own -> own.unwrap(JdbcConnection.class));

      List<Map<String, Object>> rows = pooled.admin("SHOW QUEUE CONNECTIONS");
      assertThat(rows.get(0))
          .containsOnlyKeys(
              "id",
              "queue",
              "tenant",
              "tag",
              "origin",
              "thread",
              "state",
              "age",
              "pinned_by",
              "sql",
              "digest");
      String shape = "select count(*) from t where n = ?";
      assertThat(rows)
          .extracting("queue", "tenant", "tag", "state", "pinned_by", "sql")
          .containsExactly(
              tuple("pg_default", null, null, "idle", null, null),
              tuple("pg_default", "acme", "import", "idle in transaction", "transaction", shape),
              tuple("batch", null, null, "running", "session state", "select gate(?)"),
              tuple("batch", null, null, "waiting", "setter", shape),
              tuple("pg_default", null, null, "running", "unwrap", null));
      assertThat(rows).extracting("origin").startsWith(null, "import", null, null);
      assertThat((String) rows.get(4).get("origin")).startsWith("io.sluice.pools.Pooled.connect:");
      assertThat(pooled.admin("show queue connections"))
          .extracting("id")
          .doesNotHaveDuplicates()
          .isEqualTo(rows.stream().map(row -> row.get("id")).toList());
      assertThat(
              registry
                  .get("sluice.connections")
                  .tags("queue", "batch", "state", "waiting")
                  .gauge()
                  .value())
          .isEqualTo(1);
    }
  }

  @Test
  void byUrlAConnectionShowsOnlyDuringAStatementOrATransaction() throws Exception {
    try (Pooled pooled = pooled(Place.URL, 3, "#")) {
      pooled.borrow().query(LOOKUP);
      pooled.borrow().begin(LOOKUP);
      var unusedRunning = pooled.borrow().submit(pooled.rig.gate().sql);
      Task.until("it ran", () -> pooled.rig.isRunning(1));
      assertThat(pooled.admin("SHOW QUEUE CONNECTIONS"))
          .extracting("state")
          .containsExactlyInAnyOrder("idle in transaction", "running");
    }
  }

  @Test
  void aTimeoutInSluicesLineNamesTheTopHolders() throws Exception {
    try (Pooled pooled = pooled(Place.WRAPPER, 3, "queue.batch.max_connections=2")) {
      pooled.borrow().admitted();
      pooled.borrow(BATCH.withTag("nightly\nimport")).begin(LOOKUP);
      pooled.borrow(BATCH.withTag("nightly\nimport")).begin(LOOKUP);
      Brand.timeOutAfter(pooled.pool, 250);
      assertThatThrownBy(pooled::connect)
          .isInstanceOf(SQLTransientConnectionException.class)
          .message()
          .matches(
              ".*Holders: 2 in queue \"batch\" from nightly import \\(longest \\d+ ms, idle in transaction, thread \\S+, SQL select count\\(\\*\\) from t where n = \\?, digest \\w{16}\\); 1 in queue \"pg_default\" \\(longest \\d+ ms, idle, thread \\S+\\)");
    }
  }

  @Test
  void withNoLineThePoolsOwnExceptionStandsAndTheLogNamesThem() throws Exception {
    try (Pooled pooled = pooled(Place.WRAPPER, 1, "#");
        Logged logged = new Logged()) {
      pooled.borrow().begin(LOOKUP);
      Brand.timeOutAfter(pooled.pool, 250);

      assertThatThrownBy(pooled::connect)
          .isExactlyInstanceOf(SQLTransientConnectionException.class)
          .hasMessageNotContaining("Holders")
          .hasNoSuppressedExceptions();
      assertThat(logged.linesWith("from a full pool. Holders: 1 in queue \"pg_default\""))
          .hasSize(1);
    }
  }

  @Test
  void aTagThatSluiceFilledInDoesNotHideTheCallSite() throws Exception {
    DefaultTags.add("POST /graphql");
    try (Pooled pooled = pooled(Place.WRAPPER, 3, "#")) {
      for (int i = 0; i < 3; i++) {
        pooled.borrow(Workload.current().withTag("POST /graphql")).admitted();
      }

      List<Map<String, Object>> rows = pooled.admin("SHOW QUEUE CONNECTIONS");
      assertThat(rows.get(0)).containsEntry("origin", "POST /graphql");
      assertThat((String) rows.get(2).get("origin")).startsWith("io.sluice.pools.Pooled.connect:");
    }
  }
}
