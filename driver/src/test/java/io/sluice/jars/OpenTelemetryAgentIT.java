package io.sluice.jars;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** The real agent, which prints its spans and sends nothing. */
class OpenTelemetryAgentIT {
  @TempDir Path folder;

  @Test
  void aWaitIsASpanAndDatabaseSpansKeepTheirSystemAndHost() throws Exception {
    List<Map<String, String>> spans = spans();

    for (String way : List.of("by_url", "under_pool", "wrapped")) {
      List<Map<String, String>> ofWaiter =
          spans.stream().filter(span -> span.toString().contains("as " + way)).toList();
      assertThat(ofWaiter)
          .singleElement()
          .satisfies(span -> assertThat(span.values()).contains("postgresql", "127.0.0.1"));
      assertThat(spans)
          .filteredOn(span -> ofWaiter.get(0).get("spanId").equals(span.get("parentSpanId")))
          .singleElement()
          .satisfies(
              span ->
                  assertThat(span)
                      .containsEntry("name", "sluice.wait")
                      .containsEntry("sluice.queue", "pg_default")
                      .containsEntry("sluice.limit", "active_statements")
                      .containsEntry("sluice.outcome", "started")
                      .containsKey("sluice.digest"));
    }
  }

  /** Each has its own fields and its attributes. */
  private List<Map<String, String>> spans() throws Exception {
    Path settings =
        Files.writeString(
            folder.resolve("sluice.properties"), "queue.pg_default.active_statements=1");
    try (TestDatabase database = Server.POSTGRESQL.newDatabase()) {
      Java.Outcome run =
          Java.run(
              folder,
              "-XX:TieredStopAtLevel=1",
              "-javaagent:target/opentelemetry/agent.jar",
              "-Dotel.traces.exporter=logging-otlp",
              "-Dotel.metrics.exporter=none",
              "-Dotel.logs.exporter=none",
              "-Dotel.resource.providers.aws.enabled=false",
              "-Dotel.resource.providers.gcp.enabled=false",
              "-Dotel.resource.providers.azure.enabled=false",
              "-Dsluice.config=" + settings,
              "-cp",
              Java.classPath(
                  Java.MAIN,
                  TracedApplication.class,
                  HikariDataSource.class,
                  Logger.class,
                  Class.forName("org.postgresql.Driver")),
              TracedApplication.class.getName(),
              database.url());
      assertThat(run.code()).as(run.err()).isZero();
      return run.err()
          .lines()
          .filter(line -> line.contains("\"scopeSpans\""))
          .map(line -> JsonParser.parseString(line.substring(line.indexOf('{'))))
          .flatMap(batch -> children(batch, "scopeSpans"))
          .flatMap(scope -> children(scope, "spans"))
          .map(OpenTelemetryAgentIT::flat)
          .toList();
    }
  }

  private static Stream<JsonObject> children(JsonElement parent, String name) {
    return parent.getAsJsonObject().getAsJsonArray(name).asList().stream()
        .map(JsonElement::getAsJsonObject);
  }

  private static Map<String, String> flat(JsonObject span) {
    Map<String, String> fields = new TreeMap<>();
    Stream.of("name", "spanId", "parentSpanId")
        .filter(span::has)
        .forEach(name -> fields.put(name, span.get(name).getAsString()));
    children(span, "attributes")
        .forEach(
            one ->
                fields.put(
                    one.get("key").getAsString(),
                    one.getAsJsonObject("value").asMap().values().iterator().next().getAsString()));
    return fields;
  }
}
