package io.sluice.bench.flood;

import static java.util.stream.Collectors.joining;

import java.io.PrintStream;
import java.util.List;
import java.util.function.Function;

/** Prints a load's scores, a line for each contestant, and then its verdict. */
final class Table {
  private Table() {}

  static void print(Load load, List<Score> scores, PrintStream out) {
    row(out, "(times in ms)", measure -> measure.heading, "errors", "  limit in each run");
    for (Score score : scores) {
      row(
          out,
          score.contestant().toString(),
          measure -> measure.text(score),
          "" + score.errorCount(),
          limits(score));
    }
    for (Score score : scores) {
      score.errors().stream()
          .limit(2)
          .forEach(error -> out.println("  " + score.contestant() + ": " + error));
    }
    for (Score own : scores) {
      for (Score rival : scores) {
        if (own.contestant() == Contestant.AUTOPILOT && rival.contestant() == load.target.rival) {
          out.println(verdict(load, own, rival));
        }
      }
    }
  }

  private static String verdict(Load load, Score own, Score rival) {
    List<Target.Check> checks = load.target.check(own, rival);
    return "%s: %s against %s: %s"
        .formatted(
            load,
            checks.stream().allMatch(Target.Check::met) ? "met" : "MISSED",
            rival.contestant(),
            checks.stream()
                .map(check -> check.text() + (check.met() ? "" : " <- missed"))
                .collect(joining("; ")));
  }

  private static String limits(Score score) {
    return score.runs().stream()
        .filter(run -> !Double.isNaN(run.lastLimit()))
        .map(run -> "  %.0f->%.0f".formatted(run.firstLimit(), run.lastLimit()))
        .collect(joining());
  }

  private static void row(
      PrintStream out, String name, Function<Measure, String> cell, String errors, String limits) {
    out.printf("  %-19s", name);
    for (Measure measure : Measure.values()) {
      out.printf("%11s", cell.apply(measure));
    }
    out.printf("%8s%s%n", errors, limits);
  }
}
