package io.sluice.servicebench;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Runs the benchmark: {@code mvn -q -Pservice-bench -Dbench="[flood…] [contestant…] [quick]"}. */
public final class ServiceBench {
  private static final String QUICK = "quick";

  private ServiceBench() {}

  public static void main(String[] args) throws SQLException, InterruptedException {
    List<String> words = List.of(args);
    List<String> known =
        Stream.of(Flood.values(), Contestant.values(), new Object[] {QUICK})
            .flatMap(Stream::of)
            .map(Object::toString)
            .toList();
    for (String word : words) {
      if (!known.contains(word)) {
        System.err.println("Unknown word '" + word + "'. Choose from " + String.join(", ", known));
        System.exit(2);
      }
    }
    Plan plan = words.contains(QUICK) ? Plan.QUICK : Plan.FULL;
    List<Flood> floods = pick(Flood.values(), words);
    System.out.printf(
        "Java %s, %d CPUs. Each run measures %d s. A failure is an error or a refusal.%n",
        Runtime.version(), Runtime.getRuntime().availableProcessors(), plan.measured().toSeconds());
    try (Sitting sitting = new Sitting(pick(Contestant.values(), words), plan)) {
      sitting.warmUp(floods);
      for (Flood flood : floods) {
        Table.print(flood, sitting.run(flood), System.out);
      }
    }
  }

  /** The choices that a word names, or all of them if none is named. */
  private static <T> List<T> pick(T[] choices, List<String> words) {
    List<T> named = Stream.of(choices).filter(each -> words.contains(each.toString())).toList();
    return named.isEmpty() ? List.of(choices) : named;
  }
}
