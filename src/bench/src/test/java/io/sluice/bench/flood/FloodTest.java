package io.sluice.bench.flood;

import static io.sluice.bench.flood.Job.Size.LONG;
import static io.sluice.bench.flood.Job.Size.SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.w3c.dom.Document;

class FloodTest {
  private static final long SECOND = 1_000_000_000;
  private static final Plan BRIEF =
      new Plan(
          1, 0.002, Duration.ZERO, Duration.ZERO, Duration.ofMillis(50), Duration.ofMillis(20));
  private static final Databases POSTGRES = new Databases(Server.POSTGRESQL, BRIEF);

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final PrintStream out = new PrintStream(printed, true, UTF_8);

  @AfterAll
  static void dropDatabases() throws SQLException {
    POSTGRES.close();
  }

  @Test
  void everyContestantRunsTheMainMixAndIsDrawn() throws Exception {
    List<Score> scores = Flood.run(Load.MAIN, Load.MAIN.contestants(), BRIEF, POSTGRES, out);

    Document chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new ByteArrayInputStream(Chart.of(scores).getBytes(UTF_8)));
    assertThat(scores).hasSameSizeAs(Load.MAIN.contestants());
    for (Score score : scores) {
      assertThat(score.errors()).isEmpty();
      assertThat(Measure.SHORT_P99.of(score)).isPositive();
      assertThat(chart.getDocumentElement().getTextContent())
          .contains(score.contestant().title, Measure.SHORT_P99.text(score));
    }
    assertThat(printed.toString(UTF_8)).containsPattern("main: (met|MISSED) against big-pool");
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "MAIN")
  void everyOtherLoadRunsWithoutAnError(Load load) throws Exception {
    Score score = Flood.run(load, List.of(Contestant.AUTOPILOT), BRIEF, POSTGRES, out).get(0);

    assertThat(score.errors()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "H2"})
  void portableLoadsRunOnOtherServers(Server server) throws Exception {
    try (Databases databases = new Databases(server, BRIEF)) {
      for (Load load : Load.values()) {
        if (load.runsOn(server)) {
          Score score = Flood.run(load, List.of(Contestant.POOL), BRIEF, databases, out).get(0);

          assertThat(score.errors()).isEmpty();
          assertThat(Measure.SHORT_P99.of(score)).isPositive();
        }
      }
    }
  }

  @Test
  void jobCountsByItsShareOfTheMeasuredTime() {
    Tally tally = new Tally(2 * SECOND, 4 * SECOND, 2 * SECOND);

    tally.answered(LONG, 0, SECOND, 3 * SECOND); // Half of it is measured, and it is late.
    tally.answered(LONG, 2 * SECOND, 2 * SECOND, 3 * SECOND);
    tally.answered(LONG, 3 * SECOND, 4 * SECOND, 5 * SECOND);

    assertThat(tally.longPerSecond()).isEqualTo(0.75);
    assertThat(tally.goodput()).isEqualTo(0.5);
  }

  @Test
  void lookupsAreUnprotectedUntilTheLastWindowWithSeveralSlowOnes() {
    Tally tally = new Tally(0, 6 * SECOND, Long.MAX_VALUE);

    for (long due : List.of(SECOND, SECOND + 1, SECOND + 2, 5 * SECOND)) {
      tally.answered(SHORT, due, due, due + SECOND / 10);
    }

    assertThat(tally.secondsUnprotected()).isEqualTo(1.5);
  }

  @Test
  void onlyAnErrorThatTheBarePoolLacksIsHarm() {
    Score pool = failingWith(new SQLTransientConnectionException("timed out"));

    assertThat(
            Target.DOES_NO_HARM.check(
                failingWith(new SQLTransientConnectionException("waited", "08001")), pool))
        .allMatch(Target.Check::met);
    assertThat(Target.DOES_NO_HARM.check(failingWith(new SQLException("refused", "53000")), pool))
        .extracting(Target.Check::met)
        .containsExactly(true, false);
  }

  private static Score failingWith(SQLException error) {
    Tally tally = new Tally(0, SECOND, Long.MAX_VALUE);
    tally.answered(SHORT, 0, 0, 1000);
    tally.failed(error);
    return new Score(
        Contestant.POOL, List.of(new Run.Result(tally, Double.NaN, Double.NaN, List.of())));
  }
}
