package io.sluice.bench;

import io.sluice.bench.flood.Flood;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Starts a benchmark by name: {@code mvn -q -Pbench -Dbench="overhead point scan quick"}. After one
 * such build, this does the same without Maven:
 *
 * <pre>
 * java -cp "src/bench/target/classes:$(cat src/bench/target/classpath)" io.sluice.bench.Bench …
 * </pre>
 */
public final class Bench {
  /** A benchmark that prints its own results. */
  interface Suite {
    void run(Request request) throws Exception;
  }

  private static final Map<String, Suite> SUITES =
      new TreeMap<>(
          Map.of(
              "overhead",
              Bench::overhead,
              "features",
              Bench::features,
              "callsites",
              CallSites::run,
              "cluster",
              Cluster::run,
              "flood",
              Flood::run,
              "watching",
              Watching::run,
              "soak",
              Soak::run,
              "cost",
              CostGate::run,
              "tuning",
              Tuning::run,
              "transfers",
              Transfers::run));

  private static final String USAGE =
      """
      Usage: mvn -q -Pbench -Dbench="NAME [WORD...] [JMH option...]"
        NAME  one of %s
        WORD  quick or full; or a case, route or layer, to run only those
      """;

  private Bench() {}

  public static void main(String[] args) throws Exception {
    Suite suite = args.length == 0 ? null : SUITES.get(args[0]);
    if (suite == null) {
      System.err.print(USAGE.formatted(SUITES.keySet()));
      System.exit(args.length == 0 ? 0 : 2);
      return;
    }
    System.out.printf(
        "Java %s, %s %s, %d CPUs. A figure with +- is a median and half the interquartile range.%n",
        Runtime.version(),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors());
    try {
      suite.run(Request.parse(List.of(args).subList(1, args.length)));
    } catch (Request.UnknownWord e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
  }

  private static void overhead(Request request) throws Exception {
    List<String> cases = AddedTime.run(Scenarios.OVERHEAD, List.of("handover", "startup"), request);
    if (cases.contains("handover")) {
      HandOver.run(request.effort());
    }
    if (cases.contains("startup")) {
      StartUp.run(request.effort());
    }
  }

  private static void features(Request request) throws Exception {
    AddedTime.run(Scenarios.FEATURES, List.of(), request);
  }
}
