package io.sluice.servicebench;

import static java.util.stream.Collectors.joining;

import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Prints one flood's figures and verdicts. */
final class Table {
  private static final String ROW = "  %-10s%8s%8s%16s%14s%12s   %s%n";

  private Table() {}

  static void print(Flood flood, Map<Contestant, List<Result>> runs, PrintStream out) {
    out.printf("%n%s: %s%n", flood, flood.description);
    out.printf(
        ROW,
        "",
        "p50 ms",
        "p99 ms",
        "failed lookups",
        "failed flood",
        flood.unit + "/s",
        "each run's p99; work");
    runs.forEach((contestant, own) -> row(contestant, own, out));
    List<Result> sluice = runs.get(Contestant.SLUICE);
    List<Result> split = runs.get(Contestant.TWO_POOLS);
    if (sluice != null && split != null) {
      for (Verdict verdict : Verdict.of(flood, Result.of(sluice), Result.of(split))) {
        out.println("  Sluice: " + verdict);
      }
    }
  }

  private static void row(Contestant contestant, List<Result> runs, PrintStream out) {
    Result result = Result.of(runs);
    out.printf(
        ROW,
        contestant,
        text(result.p50()),
        text(result.p99()),
        result.failedLookups().size(),
        result.failedFlood().size(),
        text(result.work()),
        each(runs, Result::p99) + "; " + each(runs, Result::work));
    Stream.of(result.failedLookups(), result.failedFlood())
        .flatMap(failures -> failures.stream().limit(1))
        .forEach(failure -> out.println("    " + failure));
  }

  private static String each(List<Result> runs, ToDoubleFunction<Result> figure) {
    return runs.stream().mapToDouble(figure).mapToObj(Table::text).collect(joining(" "));
  }

  private static String text(double value) {
    return String.format(Locale.ROOT, value < 100 ? "%.1f" : "%,.0f", value);
  }
}
