package io.sluice.demo;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The two runs, and the table that both the terminal and the page show. */
record Comparison(Run without, Run with) {
  /** Rows of a label, the two figures and the change; the first row is the heading. */
  List<List<String>> table() {
    return List.of(
        List.of("", without.title(), with.title(), ""),
        latency("Short query p50", run -> Run.percentile(run.shorts(), 50)),
        latency("Short query p99", run -> Run.percentile(run.shorts(), 99)),
        latency("Report p50, wait included", run -> Run.percentile(run.reports(), 50)),
        List.of(
            "Reports per second",
            format("%.1f", without.reportsPerSecond()),
            format("%.1f", with.reportsPerSecond()),
            format(
                "%+d%%",
                Math.round(100 * (with.reportsPerSecond() / without.reportsPerSecond() - 1)))),
        List.of("Errors", "" + without.errors().size(), "" + with.errors().size(), ""));
  }

  private List<String> latency(String label, ToDoubleFunction<Run> figure) {
    double before = figure.applyAsDouble(without);
    double after = figure.applyAsDouble(with);
    double ratio = Math.max(before, after) / Math.min(before, after);
    return List.of(
        label,
        format("%.1f ms", before),
        format("%.1f ms", after),
        ratio < 1.05
            ? "the same"
            : format("%.1fx ", ratio) + (after < before ? "better" : "worse"));
  }

  private static String format(String pattern, Number value) {
    return String.format(Locale.ROOT, pattern, value);
  }
}
