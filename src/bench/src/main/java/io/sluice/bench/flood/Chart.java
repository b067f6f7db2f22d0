package io.sluice.bench.flood;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The main mix as SVG: a row for each contestant, and a panel of bars for each headline figure. */
final class Chart {
  private static final int LABELS = 290;
  private static final int PANEL = 200;
  private static final int LONGEST_BAR = 135;
  private static final int TOP = 52;
  private static final int ROW = 26;

  private final StringBuilder svg = new StringBuilder();
  private final List<Score> scores;

  private Chart(List<Score> scores) {
    this.scores = scores;
  }

  static String of(List<Score> scores) {
    return new Chart(scores).draw();
  }

  private String draw() {
    add(
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" role="img" \
        font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">
        <title>Short queries beside a flood of reports</title>
        <rect width="100%%" height="100%%" rx="6" fill="#fff"/>\
        """,
        LABELS + 3 * PANEL, TOP + scores.size() * ROW + 8);
    for (int i = 0; i < scores.size(); i++) {
      text(LABELS - 12, middle(i), "text-anchor='end'", scores.get(i).contestant().title);
    }
    panel(0, Measure.SHORT_P99, "Short query p99, ms", true);
    panel(1, Measure.MEDIUM_P50, "Medium report p50, ms", true);
    panel(2, Measure.LONG_RATE, "Long reports per second", false);
    return svg + "</svg>\n";
  }

  private void panel(int place, Measure measure, String title, boolean logarithmic) {
    int left = LABELS + place * PANEL;
    text(left, 22, "font-weight='600'", title);
    String scale = logarithmic ? "lower is better; log scale from 1" : "higher is better";
    text(left, 39, "font-size='11' fill='#59636e'", scale);
    double[] lengths =
        scores.stream()
            .mapToDouble(measure::of)
            .map(value -> logarithmic ? Math.log(value) : value)
            .map(length -> length > 0 ? length : 0)
            .toArray();
    double longest = Arrays.stream(lengths).max().orElseThrow();
    for (int i = 0; i < scores.size(); i++) {
      Score score = scores.get(i);
      int width = Math.max(1, (int) (LONGEST_BAR * lengths[i] / longest));
      add(
          "<rect x='%d' y='%d' width='%d' height='16' rx='2' fill='%s'/>",
          left, middle(i) - 13, width, score.contestant().isSluice() ? "#0969da" : "#9198a1");
      text(left + width + 6, middle(i), "", measure.text(score));
    }
  }

  private static int middle(int row) {
    return TOP + row * ROW + ROW / 2 + 4;
  }

  private void text(int x, int y, String style, String text) {
    add("<text x='%d' y='%d' %s>%s</text>", x, y, style, text);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
