package io.sluice.bench.flood;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.w3c.dom.Document;

class FloodTest {
  private static final Plan BRIEF =
      new Plan(2, 200, 0.001, Duration.ZERO, Duration.ZERO, Duration.ofMillis(100));
  private static final PrintStream UNREAD = new PrintStream(OutputStream.nullOutputStream());

  @Test
  void everyContestantRunsTheMainMixAndIsDrawn() throws Exception {
    List<Heat> heats = Flood.run(Mix.MAIN, Mix.MAIN.contestants(), BRIEF, UNREAD);

    Document chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new ByteArrayInputStream(Chart.of(heats).getBytes(UTF_8)));
    assertThat(heats).hasSameSizeAs(Mix.MAIN.contestants());
    for (Heat heat : heats) {
      assertThat(heat.errors()).isEmpty();
      assertThat(List.of(Measure.SHORT_P99, Measure.MEDIUM_P50, Measure.LONG_RATE))
          .allMatch(measure -> measure.of(heat) > 0);
      assertThat(chart.getDocumentElement().getTextContent())
          .contains(heat.contestant.title, Measure.SHORT_P99.text(heat));
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "MAIN")
  void everyOtherMixRunsTheSizesThatItSays(Mix mix) throws Exception {
    Heat heat = Flood.run(mix, List.of(Contestant.AUTOPILOT), BRIEF, UNREAD).get(0);

    assertThat(heat.errors()).isEmpty();
    assertThat(Measure.SHORT_P50.of(heat) > 0).isEqualTo(mix != Mix.ONLY_LONG);
    assertThat(Measure.LONG_RATE.of(heat) > 0).isEqualTo(mix != Mix.ONLY_SHORT);
  }
}
