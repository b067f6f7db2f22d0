package com.example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.example.app.Item;
import com.example.app.ItemArchive;
import com.example.app.ItemMapper;
import com.example.app.Items;
import com.example.app.Prices;
import com.example.app.Reports;
import com.example.app.Shop;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jooq.DSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds for a whole application on any database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ShopContract {
  private final HttpClient http = HttpClient.newHttpClient();
  TestDatabase database;
  private ConfigurableApplicationContext context;

  final void start(Server server, String... properties) {
    database = server.newDatabase();
    context =
        new SpringApplicationBuilder(Shop.class)
            .properties(Small.connectingTo(database))
            .properties(properties)
            .run();
  }

  @AfterAll
  final void closingTheApplicationClosesThePool() throws Exception {
    if (context != null) {
      HikariDataSource pool = pool();
      context.close();
      assertThat(pool.isClosed()).isTrue();
      database.close();
    }
  }

  @Test
  void springDataReportsHoldOneConnection() throws Exception {
    assertHarmless(
        bean(Reports.class)::monthlyTotal, () -> bean(Items.class).findById(1).orElseThrow().price);
  }

  @Test
  void jdbcTemplateReportsHoldOneConnection() throws Exception {
    assertHarmless(
        bean(Reports.class)::withJdbcTemplate,
        () -> bean(JdbcTemplate.class).queryForObject("select price from item", Integer.class));
  }

  @Test
  void jooqReportsHoldOneConnection() throws Exception {
    assertHarmless(
        bean(Reports.class)::withJooq,
        () -> (Integer) bean(DSLContext.class).fetchValue("select price from item"));
  }

  @Test
  void myBatisReportsHoldOneConnection() throws Exception {
    assertHarmless(bean(Reports.class)::withMyBatis, () -> bean(ItemMapper.class).price(1));
  }

  @Test
  void aRefusalIsFoundInEachFrameworksException() throws Exception {
    Reports reports = bean(Reports.class);
    set("queue.reports.max_queued", "0");
    try (Flood<Long> flood = new Flood<>(database)) {
      flood.add(1, reports::monthlyTotal);
      for (ThrowingCallable report :
          List.<ThrowingCallable>of(
              reports::monthlyTotal,
              reports::withJdbcTemplate,
              reports::withJooq,
              reports::withMyBatis)) {
        assertThat(refusal(report).reason()).isEqualTo(Refusal.Reason.FULL);
      }
      assertThat(get("/report")).as("the application's own handler").isEqualTo("429 FULL");
    } finally {
      set("queue.reports.max_queued", "-1");
    }
  }

  @Test
  void reportsAfterALookupInOneSessionWaitWithNoConnection() throws Exception {
    set("queue.reports.active_statements", "2");
    try (Flood<String> flood = new Flood<>(database)) {
      flood.addAtOnce(30, () -> get("/lookup-then-report"));
      assertThat(Flood.waiting()).isEqualTo(28);
      Flood.until(() -> pool().getHikariPoolMXBean().getActiveConnections() == 2);
      assertThat(get("/price")).isEqualTo("200 10");
      assertThat(flood.finish()).hasSize(30).containsOnly("200 11");
    } finally {
      set("queue.reports.active_statements", "1");
    }
  }

  @Test
  void reportsThatWouldKeepTheirConnectionsWaitForOneInstead() throws Exception {
    set("pool_release", "close");
    set("queue.reports.max_connections", "2");
    try (Flood<String> flood = new Flood<>(database)) {
      flood.add(30, () -> get("/report"));
      assertThat(pool().getHikariPoolMXBean().getActiveConnections()).isEqualTo(2);
      assertThat(get("/price")).isEqualTo("200 10");
      assertThat(get("/actuator/health")).startsWith("200");
      assertThat(flood.finish()).containsOnly("200 1");
    } finally {
      set("pool_release", "transaction");
      set("queue.reports.max_connections", "-1");
    }
  }

  @Test
  void transactionsThatEachRequireANewOneInTheOthersFullQueueBothCommit() throws Exception {
    set("queue.reports.max_connections", "1");
    set("queue.batch.max_connections", "1");
    CyclicBarrier bothBegun = new CyclicBarrier(2);
    try {
      FutureTask<Integer> other = new FutureTask<>(() -> nested("batch", "reports", bothBegun));
      new Thread(other).start();
      assertThat(nested("reports", "batch", bothBegun)).isEqualTo(10);
      assertThat(other.get(60, SECONDS)).isEqualTo(10);
    } finally {
      set("queue.reports.max_connections", "-1");
      set("queue.batch.max_connections", "-1");
    }
  }

  private int nested(String outer, String inner, CyclicBarrier bothBegun) {
    return inNewTransaction(
        outer,
        () -> {
          bothBegun.await(60, SECONDS);
          int price =
              inNewTransaction(inner, () -> bean(Items.class).findById(1).orElseThrow().price);
          bothBegun.await(60, SECONDS);
          return price;
        });
  }

  private int inNewTransaction(String queue, Callable<Integer> work) {
    var template = new TransactionTemplate(bean(PlatformTransactionManager.class));
    template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    try (var scope = Workload.current().withQueue(queue).open()) {
      return template.execute(status -> assertDoesNotThrow(work::call));
    }
  }

  @Test
  void healthMetricsAndTheEndpointAnswerWhileReportsWait() throws Exception {
    try (Flood<String> flood = new Flood<>(database)) {
      flood.add(12, () -> get("/report"));
      Flood.until(() -> pool().getHikariPoolMXBean().getActiveConnections() == 1);
      assertThat(get("/actuator/health")).startsWith("200").contains("\"db\":{\"status\":\"UP\"");
      assertThat(get("/actuator/metrics/sluice.waiting?tag=queue:reports"))
          .contains("\"value\":11.0");
      assertThat(get("/actuator/metrics/hikaricp.connections.max")).contains("\"value\":10.0");
      assertThat(get("/actuator/metrics/jdbc.connections.active")).contains("\"value\":1.0");
      assertThat(rows("queues"))
          .anySatisfy(
              row ->
                  assertThat(row)
                      .containsAllEntriesOf(
                          Map.of("queue", "reports", "running", 1, "waiting", 11)));
      assertThat(rows("connections")).extracting(row -> row.get("state")).contains("running");
      assertThat(rows("activity"))
          .hasSize(12)
          .allSatisfy(row -> assertThat(row).containsEntry("priority", 5));
    }
  }

  @Test
  void aWorkloadCoversTheFlushAtCommit() {
    Refusal refusal = refusal(() -> bean(Prices.class).raise(1));
    assertThat(refusal.queue()).isEqualTo("batch");
    assertThat((Exception) refusal).hasMessageContaining("Prices are frozen, see #12");
    assertThat(Workload.current().queue()).isNull();
  }

  @Test
  void aWorkloadOnARepositoryCoversItsInheritedMethods() {
    Item item = new Item();
    item.id = 1;
    assertThat(refusal(() -> bean(ItemArchive.class).save(item)).queue()).isEqualTo("batch");
  }

  @Test
  void anAsyncMethodHasItsCallersWorkloadAndTheApplicationsOwnDecorator() throws Exception {
    try (var ignored = Workload.current().withTenant("acme").open()) {
      Prices.Seen seen = bean(Prices.class).inBackground().get();
      assertThat(seen.thread()).isNotSameAs(Thread.currentThread());
      assertThat(seen.workload().tenant()).isEqualTo("acme");
      assertThat(seen.workload().priority()).isEqualTo(7);
      assertThat(seen.decorated()).isTrue();
    }
  }

  @Test
  void migrationsPassARuleThatBindsEveryoneElse() {
    JdbcTemplate jdbc = bean(JdbcTemplate.class);
    assertThat(refusal(() -> jdbc.update("insert into guarded values ('x')")).reason())
        .isEqualTo(Refusal.Reason.RULE);
    assertThat(jdbc.queryForList("select writer from guarded", String.class))
        .containsExactlyInAnyOrder("flyway", "liquibase", "data.sql");
  }

  /** Asks the endpoint to cancel a report that waits. Returns its answer, and then the report's. */
  final List<String> cancelAWaiter() throws Exception {
    try (Flood<String> flood = new Flood<>(database)) {
      flood.add(2, () -> get("/report"));
      Object id =
          rows("activity").stream()
              .filter(row -> row.get("state").equals("waiting"))
              .findAny()
              .orElseThrow()
              .get("id");
      return List.of(send("DELETE", "/actuator/sluice/" + id), flood.finish().get(1));
    }
  }

  final <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  private HikariDataSource pool() {
    return bean(HikariDataSource.class);
  }

  private void assertHarmless(Callable<Long> report, Callable<Integer> lookup) throws Exception {
    Flood.assertHarmless(database, pool(), report, lookup);
  }

  private void set(String key, String value) {
    bean(JdbcTemplate.class).execute("set global sluice." + key + " = '" + value + "'");
  }

  private static Refusal refusal(ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    return Refusal.find(thrown).orElseThrow(() -> new AssertionError("no refusal", thrown));
  }

  @SuppressWarnings("unchecked")
  private List<Map<String, Object>> rows(String view) throws Exception {
    String json = get("/actuator/sluice").substring("200 ".length());
    return (List<Map<String, Object>>) JsonParserFactory.getJsonParser().parseMap(json).get(view);
  }

  final int post(String path, String json) throws Exception {
    String port = context.getEnvironment().getProperty("local.server.port");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json))
            .build();
    return http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
  }

  final String get(String path) throws Exception {
    return send("GET", path);
  }

  /** The status, a space and the body. */
  private String send(String method, String path) throws Exception {
    String port = context.getEnvironment().getProperty("local.server.port");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }
}
