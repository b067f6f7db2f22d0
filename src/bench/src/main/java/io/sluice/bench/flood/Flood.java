package io.sluice.bench.flood;

import io.sluice.bench.Request;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The flood benchmark. With no word it runs the main mix; {@code all} runs every mix. */
public final class Flood {
  private static final String ALL = "all";
  private static final int TURNS = 10;

  private Flood() {}

  public static void run(Request request) throws Exception {
    List<Mix> mixes = List.of(Mix.values());
    List<Contestant> contestants = List.of(Contestant.values());
    request.allowOnly(
        Stream.of(List.of(ALL), mixes, contestants)
            .flatMap(List::stream)
            .map(Object::toString)
            .toList());
    Plan plan =
        Plan.measuring(
            switch (request.effort()) {
              case QUICK -> 5;
              case NORMAL -> 10;
              case FULL -> 60;
            });
    for (Mix mix : request.words().contains(ALL) ? mixes : request.pick(mixes, List.of(Mix.MAIN))) {
      List<Heat> heats = run(mix, request.pick(contestants, mix.contestants()), plan, System.out);
      if (mix == Mix.MAIN) {
        Path classes =
            Path.of(Flood.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path chart = Files.writeString(classes.resolveSibling("flood.svg"), Chart.of(heats));
        System.out.println("The chart: " + chart);
      }
    }
  }

  static List<Heat> run(Mix mix, List<Contestant> contestants, Plan plan, PrintStream out)
      throws SQLException, IOException, InterruptedException {
    out.printf("%n%s: %s%n", mix, mix.description);
    row(out, "", measure -> measure.heading, "errors");
    List<Heat> heats;
    try (TestDatabase database = mix.server().newDatabase()) {
      mix.create(database, plan);
      if (mix == Mix.ONLY_SHORT) {
        // Here the client's own speed counts, and a few percent matter. So the JIT compiler gets a
        // whole pass, and the contestants take turns, to meet the same changes in the machine.
        inRounds(TURNS, mix, contestants, plan.turn(), database);
        heats = inRounds(TURNS, mix, contestants, plan.turn(), database);
      } else {
        heats = inRounds(1, mix, contestants, plan, database);
      }
    }
    for (Heat heat : heats) {
      row(
          out,
          heat.contestant.toString(),
          measure -> measure.text(heat),
          "" + heat.errors().size());
      heat.errors().stream().findFirst().ifPresent(out::println);
    }
    Heat last = heats.get(heats.size() - 1);
    for (Heat pool : heats) {
      if (last.contestant.isSluice()
          && (pool.contestant == Contestant.SMALL_POOL || pool.contestant == Contestant.BIG_POOL)) {
        row(out, "  against " + pool.contestant, measure -> measure.compare(last, pool), "");
      }
    }
    return heats;
  }

  private static List<Heat> inRounds(
      int rounds, Mix mix, List<Contestant> contestants, Plan plan, TestDatabase database)
      throws SQLException, IOException, InterruptedException {
    List<Heat> heats = contestants.stream().map(each -> new Heat(mix, each, plan)).toList();
    for (int i = 0; i < rounds; i++) {
      for (Heat heat : heats) {
        heat.run(database);
      }
    }
    return heats;
  }

  private static void row(
      PrintStream out, String name, Function<Measure, String> cell, String errors) {
    out.printf("%-21s", name);
    for (Measure measure : Measure.values()) {
      out.printf("%15s", cell.apply(measure));
    }
    out.printf("%8s%n", errors);
  }
}
