package io.sluice.bench;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs scenarios under JMH and prints what each layer adds to the raw driver or the bare pool. */
final class AddedTime {
  private static final String ROW = "%-14s %-11s %-17s %20s %11s %11s  %s";

  private record Cost(Figure nanos, double bytes) {}

  /** Scenarios that differ only in what Sluice is told share one raw figure. */
  private record Baseline(Operation operation, int threads, Route route) {}

  private AddedTime() {}

  /** Returns the names of the chosen cases, which may be among the suite's other ones. */
  static List<String> run(List<Scenario> scenarios, List<String> otherCases, Request request)
      throws RunnerException, CommandLineOptionException {
    List<String> cases =
        Stream.concat(scenarios.stream().map(Scenario::name), otherCases.stream()).toList();
    List<String> known = new ArrayList<>(cases);
    Stream.of(Route.values()).forEach(route -> known.add(route.toString()));
    Stream.of(Layer.values()).forEach(layer -> known.add(layer.toString()));
    request.allowOnly(known);

    List<String> chosen = request.pick(cases);
    List<Scenario> wanted = scenarios.stream().filter(s -> chosen.contains(s.name())).toList();
    if (!wanted.isEmpty()) {
      System.out.println();
      row("case", "route", "layer", "ns/op", "adds ns", "adds bytes", "target");
    }
    Map<Baseline, Cost> baselines = new HashMap<>();
    Map<Route, Double> alone = new EnumMap<>(Route.class);
    for (Scenario scenario : wanted) {
      for (Route route : request.pick(List.of(Route.values()))) {
        Map<Layer, Cost> costs = new EnumMap<>(Layer.class);
        Baseline baseline = new Baseline(scenario.operation(), scenario.threads(), route);
        for (Layer layer : request.pick(List.of(Layer.values()))) {
          if (layer == Layer.RAW && baselines.containsKey(baseline)) {
            costs.put(layer, baselines.get(baseline));
          } else if (scenario.includes(layer, request.effort())
              || request.words().contains(layer.toString())) {
            costs.put(layer, measure(scenario, route, layer, request));
          }
        }
        baselines.computeIfAbsent(baseline, unused -> costs.get(Layer.RAW));
        print(scenario, route, costs);
        printScaling(scenario, route, costs, alone);
      }
    }
    return chosen;
  }

  private static Cost measure(Scenario scenario, Route route, Layer layer, Request request)
      throws RunnerException, CommandLineOptionException {
    Options given = new CommandLineOptions(request.jmhOptions().toArray(String[]::new));
    Effort effort = request.effort();
    TimeValue iteration = TimeValue.milliseconds(Effort.ITERATION_MILLIS);
    int warmUps = layer == Layer.RAW ? effort.warmUps * 2 / 3 : effort.warmUps; // Less to compile.
    Options options =
        new OptionsBuilder()
            .parent(given)
            .include(Calls.class.getName())
            .param("scenario", scenario.name())
            .param("route", route.name())
            .param("layer", layer.name())
            .threads(scenario.threads())
            .forks(given.getForkCount().orElse(effort.forks))
            .warmupIterations(given.getWarmupIterations().orElse(warmUps))
            .warmupTime(given.getWarmupTime().orElse(iteration))
            .measurementIterations(given.getMeasurementIterations().orElse(effort.measurements))
            .measurementTime(given.getMeasurementTime().orElse(iteration))
            .jvmArgsPrepend(Jvm.STEADY_HEAP.toArray(String[]::new))
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .verbosity(request.jmhOptions().isEmpty() ? VerboseMode.SILENT : VerboseMode.NORMAL)
            .build();
    RunResult result = new Runner(options).runSingle();
    Result<?> allocated = result.getSecondaryResults().get("gc.alloc.rate.norm");
    return new Cost(
        Figure.of(result.getPrimaryResult().getStatistics()),
        allocated == null ? Double.NaN : allocated.getScore());
  }

  private static void print(Scenario scenario, Route route, Map<Layer, Cost> costs) {
    Cost raw = costs.get(Layer.RAW);
    costs.forEach(
        (layer, cost) -> {
          Cost base = layer == Layer.RAW ? null : raw;
          row(
              scenario.name(),
              route,
              layer,
              cost.nanos(),
              base == null ? "" : Math.round(added(cost, base)),
              base == null ? "" : Math.round(cost.bytes() - base.bytes()),
              layer == Layer.SLUICE ? verdicts(scenario, cost, costs) : "");
        });
  }

  /** Compares a core's cost for each operation with that of the point query on one thread. */
  private static void printScaling(
      Scenario scenario, Route route, Map<Layer, Cost> costs, Map<Route, Double> alone) {
    Cost raw = costs.get(Layer.RAW);
    Cost sluice = costs.get(Layer.SLUICE);
    if (raw == null || sluice == null) {
      return;
    }
    int threads = scenario.threads();
    double perCore =
        added(sluice, raw)
            * Math.min(threads, Runtime.getRuntime().availableProcessors())
            / threads;
    if (scenario.name().equals("point")) {
      alone.put(route, perCore);
    } else if (threads > 1 && alone.containsKey(route)) {
      String verdict = Figure.verdict(perCore / alone.get(route), 1.5, "x one thread");
      row("", "", "for each core", "", Math.round(perCore), "", verdict);
    }
  }

  private static String verdicts(Scenario scenario, Cost sluice, Map<Layer, Cost> costs) {
    return scenario.targets().stream()
        .map(target -> verdict(target, sluice, costs))
        .filter(verdict -> !verdict.isEmpty())
        .collect(Collectors.joining("; "));
  }

  private static String verdict(Scenario.Target target, Cost sluice, Map<Layer, Cost> costs) {
    Cost raw = costs.get(Layer.RAW);
    Cost peer = costs.get(target.peer());
    if (raw == null || peer == null) {
      return "";
    }
    if (added(peer, raw) <= 0) {
      return "no ratio: " + target.peer() + " added nothing measurable";
    }
    return Figure.verdict(
        added(sluice, raw) / added(peer, raw), target.ratio(), "x " + target.peer());
  }

  private static double added(Cost cost, Cost raw) {
    return cost.nanos().median() - raw.nanos().median();
  }

  private static void row(Object... cells) {
    System.out.println(ROW.formatted(cells).stripTrailing());
  }
}
