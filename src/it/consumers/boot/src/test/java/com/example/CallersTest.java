package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.callers.Callers;
import io.micrometer.context.ContextSnapshotFactory;
import io.sluice.Sluice;
import io.sluice.api.Workload;
import io.sluice.spring.InWorkload;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Lazy;

/** Who is asking, as Spring fills it in, and as Actuator shows it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CallersTest {
  private static final String DATABASE = "--spring.datasource.url=jdbc:sluice:h2:mem:callers";
  private static final String JSON = "application/json";

  private final HttpClient http = HttpClient.newHttpClient();
  private ConfigurableApplicationContext context;

  @BeforeAll
  void start() {
    context =
        new SpringApplicationBuilder(Callers.class)
            .profiles("small")
            .run(
                DATABASE,
                "--spring.main.web-application-type=servlet",
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--management.endpoints.web.exposure.include=sluice",
                "--management.endpoint.sluice.access=unrestricted",
                "--sluice.queue.changed.active_statements=1", // Other tests get other queues.
                "--sluice.actuator.sql=on");
  }

  @AfterAll
  void stop() {
    context.close();
  }

  private HttpResponse<String> send(String path, UnaryOperator<HttpRequest.Builder> how)
      throws Exception {
    String port = context.getEnvironment().getProperty("local.server.port");
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    return http.send(how.apply(request).build(), HttpResponse.BodyHandlers.ofString());
  }

  private String get(String path) throws Exception {
    HttpResponse<String> response = send(path, same -> same);
    return response.statusCode() + " " + response.body();
  }

  private String post(String type, String body) throws Exception {
    HttpResponse<String> response =
        send(
            "/actuator/sluice",
            request ->
                request
                    .header("Content-Type", type)
                    .POST(HttpRequest.BodyPublishers.ofString(body)));
    return response.statusCode() + " " + response.body();
  }

  private String sql(String statement) throws Exception {
    return post(JSON, "{\"sql\": \"" + statement + "\"}");
  }

  @Test
  void aRequestHasItsRouteAndItsTenantUnlessTheApplicationSaysOtherwise() throws Exception {
    assertThat(get("/orders/7?tenant=acme")).isEqualTo("200 GET /orders/{id}|acme|null");
    assertThat(get("/orders/8?tag=own")).isEqualTo("200 own|null|null");
    assertThat(get("/orders/9?tenant=broken")).isEqualTo("200 GET /orders/{id}|null|null");
    assertThat(get("/orders/9?tenant=looked-up")).isEqualTo("200 GET /orders/{id}|found|null");
    assertThat(sql("SHOW QUEUE STATISTICS BY TAG")).contains("\"name\":\"GET /orders/{id}\"");
    assertThat(get("/actuator/sluice/console/1m"))
        .contains("\"name\":\"acme\"", "\"writable\":true");
  }

  @Test
  void aRefusalIsAnsweredByWhetherARetryCanHelp() throws Exception {
    assertThat(
            post(
                JSON,
                "{\"sql\": \"CREATE QUEUE RULE a WITH (TENANT=?, REJECT='No') FOR 10m\", \"parameter\": \"paused\"}"))
        .startsWith("200");
    assertThat(sql("CREATE QUEUE RULE b WITH (TENANT=banned, REJECT='No')")).startsWith("200");

    HttpResponse<String> paused = send("/orders/1?tenant=paused", same -> same);
    assertThat(paused.statusCode()).isEqualTo(429);
    assertThat(paused.headers().firstValueAsLong("Retry-After").orElseThrow())
        .isBetween(400L, 600L);
    HttpResponse<String> banned = send("/orders/1?tenant=banned", same -> same);
    assertThat(banned.statusCode()).isEqualTo(403);
    assertThat(banned.headers().firstValue("Retry-After")).isEmpty();
    assertThat(get("/late")).startsWith("504");
  }

  @Test
  void aResponseThatHasBegunIsBrokenOffAndNotCompleted() throws Exception {
    assertThat(sql("CREATE QUEUE RULE c WITH (TENANT=cut, REJECT='No') FOR 10m")).startsWith("200");

    assertThat(get("/rows?tenant=cut&bytes=10")).startsWith("429").doesNotContain("xxx");
    assertThatThrownBy(() -> get("/rows?tenant=cut&bytes=1000000")).isInstanceOf(IOException.class);
  }

  @Test
  void aStreamedBodyKeepsTheWorkload() throws Exception {
    assertThat(get("/stream?tenant=acme")).isEqualTo("200 GET /stream|acme|null");
    HttpResponse<String> export = send("/export?tenant=acme", same -> same);
    assertThat(export.statusCode() + " " + export.body()).isEqualTo("201 GET /export|acme|reports");
    assertThat(export.headers().firstValue("Export")).contains("1");
  }

  @Test
  void aScheduledMethodIsNamed() throws Exception {
    assertThat(Callers.SCHEDULED.get(60, TimeUnit.SECONDS)).isEqualTo("Nightly.tidy|system|null");
  }

  @Test
  void theBatchJobThatBootStartedWasNamedUntilItsEnd() {
    assertThat(Callers.JOB).isCompletedWithValue("job importOrders|system|null");
    assertThat(Callers.workload()).isEqualTo("null|null|null");
  }

  @Test
  void micrometersContextPropagationCarriesTheWorkload() throws Exception {
    Callable<String> carried;
    try (var ignored = Workload.current().withTenant("acme").open()) {
      carried = ContextSnapshotFactory.builder().build().captureAll().wrap(Callers::workload);
    }

    assertThat(carried.call()).isEqualTo("null|acme|null");
    assertThat(Callers.workload()).isEqualTo("null|null|null");
  }

  @Test
  void theConsoleComesWithItsPolicy() throws Exception {
    HttpResponse<String> page =
        send(
            "/actuator/sluice/console", request -> request.header("Accept", "text/html,*/*;q=0.8"));

    assertThat(page.body()).startsWith("<!doctype html>").contains("’");
    assertThat(page.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/html");
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'");
    assertThat(get("/actuator/sluice/other")).startsWith("404");
    assertThat(get("/actuator/sluice/console/2h")).startsWith("400");
  }

  @Test
  void sqlComesOnlyAsJsonAndReachesNeitherSuperusersNorTheDatabase() throws Exception {
    assertThat(sql("SET GLOBAL sluice.queue.reports.max_queued = 7")).startsWith("200");
    assertThat(Sluice.execute("SHOW sluice.queue.reports.max_queued").toString()).contains("=7");
    assertThat(sql("SET GLOBAL sluice.superusers = 'sa'")).startsWith("400").contains("superusers");
    assertThat(sql("SHOW QUEUE ACTIVITY; create table t(x int)")).startsWith("400");
    assertThat(post("text/plain", "{\"sql\": \"SHOW QUEUE ACTIVITY\"}")).startsWith("415");
    assertThat(post("application/x-www-form-urlencoded", "sql=SHOW+QUEUE+ACTIVITY"))
        .startsWith("415");
    assertThat(
            send(
                    "/actuator/sluice?sql=SHOW+QUEUE+ACTIVITY",
                    request -> request.POST(HttpRequest.BodyPublishers.noBody()))
                .statusCode())
        .isEqualTo(415);
  }

  @Test
  void aQueueThatTheCodeNamesCannotBeDropped() throws Exception {
    assertThat(sql("SET GLOBAL sluice.rule.totals.queue = pg_default")).startsWith("200");
    assertThat(sql("DROP RESOURCE QUEUE reports")).startsWith("400").contains("Routes.export");
  }

  @Lazy
  static class Misspelt {
    @InWorkload(queue = "Reprots")
    public void run() {}
  }

  @Test
  void aQueueThatDoesNotExistFailsTheStartUnlessNothingWouldFail() {
    String own = "--sluice.queue.own.active_statements=1";
    assertThatThrownBy(() -> Small.application().sources(Misspelt.class).run(DATABASE, own))
        .hasMessageContaining("Misspelt.run names the queue \"reprots\"");
    for (String harmless : List.of("--sluice.mode=observe", "--sluice.enabled=false")) {
      Small.application().sources(Misspelt.class).run(DATABASE, own, harmless).close();
    }
  }
}
