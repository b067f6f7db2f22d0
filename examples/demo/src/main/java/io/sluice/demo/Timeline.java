package io.sluice.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Draws both runs on the same scales, as one page of HTML and SVG that needs nothing else. */
final class Timeline {
  private static final int LEFT = 64;
  private static final int WIDTH = 1000;
  private static final int LANES_TOP = 22;
  private static final int LANES_HEIGHT = 160;
  private static final int DOTS_TOP = LANES_TOP + LANES_HEIGHT + 32;
  private static final int DOTS_HEIGHT = 120;
  private static final int BOTTOM = DOTS_TOP + DOTS_HEIGHT;

  private final StringBuilder html = new StringBuilder();
  private final int lanes;
  private final double millis;
  private final double latencyStep;

  private Timeline(Plan plan, List<Run> runs) {
    lanes = plan.reportClients();
    millis = (double) plan.length().toMillis();
    double slowest =
        runs.stream().mapToDouble(run -> Run.percentile(run.shorts(), 100)).max().orElseThrow();
    double unit = Math.max(1, Math.pow(10, Math.floor(Math.log10(slowest / 3))));
    latencyStep = unit * Math.ceil(slowest / 3 / unit);
  }

  /** Only the demo's own words and figures reach the page, so nothing needs escaping. */
  static String page(String setting, Plan plan, Comparison comparison) throws IOException {
    List<Run> runs = List.of(comparison.without(), comparison.with());
    Timeline timeline = new Timeline(plan, runs);
    runs.forEach(timeline::draw);
    try (InputStream in = Timeline.class.getResourceAsStream("timeline.html")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8)
          .replace("{{setting}}", setting)
          .replace("{{table}}", table(comparison.table()))
          .replace("{{settings}}", Plan.SETTINGS)
          .replace("{{runs}}", timeline.html);
    }
  }

  private static String table(List<List<String>> rows) {
    StringBuilder table = new StringBuilder();
    for (List<String> row : rows) {
      String cell = table.isEmpty() ? "<th>" : "<td>";
      table.append("<tr>").append(cell).append(String.join(cell, row)).append('\n');
    }
    return table.toString();
  }

  private void draw(Run run) {
    add("<h2>%s</h2><div class=chart>", run.title());
    add(
        "<svg viewBox='0 0 %d %d' role='img' aria-label='Timeline: %s'>",
        LEFT + WIDTH + 120, BOTTOM + 22, run.title());
    add("<text x='%d' y='%d'>Reports, one row for each client</text>", LEFT, LANES_TOP - 8);
    add("<text x='%d' y='%d'>Short queries, from due to answered</text>", LEFT, DOTS_TOP - 10);
    drawAxes();
    run.reports().forEach(this::drawReport);
    run.shorts().forEach(this::drawShort);
    double p99 = Run.percentile(run.shorts(), 99);
    add("<path class='p99' d='M%d %.1fh%d'/>", LEFT, y(p99), WIDTH);
    add("<text class='p99' x='%d' y='%.1f'>p99 %.1f ms</text>", LEFT + WIDTH + 6, y(p99) + 4, p99);
    add("</svg></div>");
  }

  private void drawAxes() {
    for (int second = 0; second * 1000 <= millis; second++) {
      add(
          "<text x='%.1f' y='%d' text-anchor='middle'>%d s</text>",
          x(second * 1000), BOTTOM + 18, second);
    }
    for (int line = 0; line <= 3; line++) {
      double latency = line * latencyStep;
      add("<path class='grid' d='M%d %.1fh%d'/>", LEFT, y(latency), WIDTH);
      add(
          "<text x='%d' y='%.1f' text-anchor='end'>%.0f ms</text>",
          LEFT - 8, y(latency) + 4, latency);
    }
  }

  private void drawReport(Span report) {
    add("<g>%s", tooltip(report));
    bar("waited", report.client(), report.due(), report.started());
    bar(
        report.error() == null ? "ran" : "failed",
        report.client(),
        report.started(),
        report.ended());
    add("</g>");
  }

  /** A bar ends one unit early, to set it off from the next. */
  private void bar(String style, int lane, double from, double to) {
    double width = x(to) - x(from);
    double pitch = (double) LANES_HEIGHT / lanes;
    add(
        "<rect class='%s' x='%.1f' y='%.1f' width='%.1f' height='%.1f'/>",
        style, x(from), LANES_TOP + lane * pitch, Math.max(width / 2, width - 1), pitch * 0.8);
  }

  private void drawShort(Span query) {
    add(
        "<circle class='%s' cx='%.1f' cy='%.1f' r='1.8'>%s</circle>",
        query.error() == null ? "short" : "failed",
        x(query.due()),
        y(query.latency()),
        tooltip(query));
  }

  private static String tooltip(Span span) {
    return String.format(
        Locale.ROOT,
        "<title>waited %.1f ms, ran %.1f ms</title>",
        span.started() - span.due(),
        span.ended() - span.started());
  }

  private double x(double time) {
    return LEFT + WIDTH * Math.min(time, millis) / millis;
  }

  private double y(double latency) {
    return BOTTOM - DOTS_HEIGHT * latency / (3 * latencyStep);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  private void add(String format, Object... values) {
    html.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
