package io.sluice.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.servers.Programs;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alerts and the dashboard that are shipped, against a real Prometheus and real meters. */
class PrometheusTest {
  private static final Path ALERTS = Path.of("../examples/monitoring/alerts.yml");
  private static final Path DASHBOARD = ALERTS.resolveSibling("dashboard.json");

  @TempDir Path folder;

  private static String promtool(String command, Path file) throws IOException {
    String program = Programs.require("promtool").toString();
    return Programs.run(
        List.of(program, command, "rules", file.toAbsolutePath().normalize().toString()));
  }

  @Test
  void theAlertsAreValidAndFireForTheirCauses() throws IOException {
    assertThat(promtool("check", ALERTS)).contains("SUCCESS: 6 rules found");
    assertThat(promtool("test", Path.of("src/test/resources/io/sluice/micrometer/alerts-test.yml")))
        .contains("SUCCESS");
  }

  @Test
  void everyQueryOfTheDashboardAndEverySeriesOfTheAlertsIsFound() throws Exception {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try (SluiceMetrics metrics = new SluiceMetrics();
        Rig rig = new Rig(Server.H2, Way.DATA_SOURCE, "queue.pg_default.active_statements=1")) {
      metrics.bindTo(registry);
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      rig.submit(gate.sql);
      HttpServer application = serve(registry);
      int port = freePort();
      Process prometheus = prometheus(application.getAddress().getPort(), port);
      try {
        for (String query : dashboardQueries()) {
          Task.until(query + " gave a value", () -> hasResult(port, query));
        }
        assertThat(
                Pattern.compile("sluice_\\w+(\\{.*?})?")
                    .matcher(Files.readString(ALERTS))
                    .results()
                    .map(MatchResult::group))
            .hasSize(7)
            .allMatch(series -> hasResult(port, series));
        for (String holds :
            List.of(
                "sluice_limit_used{queue='pg_default', limit='active_statements'} == 1",
                "sluice_limit_capacity{queue='(all)', limit='pooled connections'} == 10",
                "sluice_wait_oldest_seconds{queue='pg_default'} > 0.1 < 600",
                "sluice_connections_oldest_seconds{queue='pg_default'} > 0.1 < 600")) {
          assertThat(hasResult(port, holds)).as(holds).isTrue();
        }
      } finally {
        prometheus.destroyForcibly().waitFor();
        application.stop(0);
      }
    }
  }

  private static List<String> dashboardQueries() throws IOException {
    List<String> queries = new ArrayList<>();
    JsonObject dashboard = JsonParser.parseString(Files.readString(DASHBOARD)).getAsJsonObject();
    for (JsonElement panel : dashboard.getAsJsonArray("panels")) {
      for (JsonElement target : panel.getAsJsonObject().getAsJsonArray("targets")) {
        String query = target.getAsJsonObject().get("expr").getAsString();
        queries.add(query.replace("$instance", ".*").replace("$__rate_interval", "1m"));
      }
    }
    assertThat(queries).hasSizeGreaterThan(10);
    return queries;
  }

  private static HttpServer serve(PrometheusMeterRegistry registry) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/metrics",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, 0);
            registry.scrape(exchange.getResponseBody());
          }
        });
    server.start();
    return server;
  }

  private static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  private Process prometheus(int target, int port) throws IOException {
    String settings =
        "scrape_configs: [{job_name: app, scrape_interval: 500ms, static_configs: [{targets: ['127.0.0.1:%d']}]}]";
    return new ProcessBuilder(
            Programs.require("prometheus").toString(),
            "--config.file="
                + Files.writeString(folder.resolve("prometheus.yml"), settings.formatted(target)),
            "--storage.tsdb.path=" + folder.resolve("data"),
            "--web.listen-address=127.0.0.1:" + port)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  private static boolean hasResult(int port, String query) {
    URI uri =
        URI.create(
            "http://127.0.0.1:" + port + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
    try (InputStream answer = uri.toURL().openStream()) {
      return new String(answer.readAllBytes(), UTF_8).contains("\"value\"");
    } catch (IOException notUpYet) {
      return false;
    }
  }
}
