package io.sluice.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest {
  private static final Plan BRIEF =
      new Plan(1, 10_000, Duration.ofMillis(10), Duration.ofMillis(300));
  private static final String DEMO_TABLES =
      "select count(*) from information_schema.tables where lower(table_name) like 'sluice_demo%'";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void measuresEveryQueryDrawsItAndLeavesNoTable(Server server) throws Exception {
    try (TestDatabase test = server.newDatabase()) {
      ByteArrayOutputStream printed = new ByteArrayOutputStream();
      Path page = folder.resolve("timeline.html");

      Comparison result =
          Demo.run(
              new Database(server.name(), test.url(), new Properties()),
              BRIEF,
              page,
              new PrintStream(printed, true, UTF_8));

      for (Run run : List.of(result.without(), result.with())) {
        assertThat(run.errors()).isEmpty();
        assertThat(run.shorts()).hasSize(30);
        assertThat(run.reports()).hasSizeGreaterThanOrEqualTo(BRIEF.reportClients());
      }
      assertThat(printed.toString(UTF_8))
          .contains("autopilot = on", "Short query p99", page.toUri().toString())
          .doesNotContainIgnoringCase("password");
      String html = Files.readString(page);
      assertThat(html).doesNotContain("{{", "NaN", "http", "jdbc:");
      assertThat(html.split("<circle", -1)).hasSize(60 + 1);
      assertThat(html.split("class='ran'", -1))
          .hasSize(result.without().reports().size() + result.with().reports().size() + 1);
      assertThat(test.queryLong(DEMO_TABLES)).isZero();
    }
  }

  @Test
  void stoppingInTheMiddleOfTheFloodDropsTheTable() throws Exception {
    try (TestDatabase test = Server.POSTGRESQL.newDatabase()) {
      Plan endless = new Plan(1, 10_000, Duration.ofHours(1), Duration.ofHours(1));
      PrintStream stopAtFirstDot =
          new PrintStream(new ByteArrayOutputStream(), true, UTF_8) {
            @Override
            public void print(char dot) {
              Thread.currentThread().interrupt();
            }
          };
      Database database = Database.from(options(test.url()));

      assertThatThrownBy(() -> Demo.run(database, endless, folder.resolve("page"), stopAtFirstDot))
          .isInstanceOf(InterruptedException.class);
      assertThat(test.queryLong(DEMO_TABLES)).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgres://me:secret@127.0.0.1/db",
        "jdbc:postgresql://127.0.0.1?password=secret"
      })
  void refusesABadUrlWithoutQuotingIt(String url) {
    assertThatThrownBy(() -> Database.from(options(url)))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("demo.url")
        .hasMessageNotContaining("secret");
  }

  @Test
  void percentilesCountFromWhenAQueryWasDue() {
    List<Span> spans =
        IntStream.rangeClosed(1, 200).mapToObj(n -> new Span(0, 5, 5 + n, 5 + n, null)).toList();

    assertThat(Run.percentile(spans, 50)).isEqualTo(100);
    assertThat(Run.percentile(spans, 99)).isEqualTo(198);
  }

  private static Properties options(String url) {
    Properties options = new Properties();
    options.setProperty("demo.url", url);
    return options;
  }
}
