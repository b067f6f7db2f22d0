package io.sluice.internal.cluster;

import java.util.List;

/**
 * What one statement asks of the cluster.
 *
 * @param tenant the limit of its tenant, by which it takes turns; empty if it has none
 * @param charges never empty; narrow limits come first
 */
public record ClusterRequest(Rank rank, int priority, String tenant, List<Charge> charges) {
  /** What goes before priority. */
  public enum Rank {
    AHEAD,
    OVERDUE,
    ORDINARY
  }

  /**
   * A charge to a limit, under the name that all JVMs know it by. Redis stores no capacity: each
   * statement is held to the one that its own JVM is configured with.
   *
   * @param needed false if the statement is counted but not held up
   */
  public record Charge(String limit, long amount, long capacity, boolean needed) {}

  /** Whether no limit can hold it up. */
  public boolean needsNothing() {
    return charges.stream().noneMatch(Charge::needed);
  }

  /** Three characters that sort as the waiters do. */
  private String order() {
    return switch (rank) {
      case AHEAD -> "a" + (99 - priority);
      case OVERDUE -> "b00";
      case ORDINARY -> "c" + (99 - priority);
    };
  }

  /** Adds the arguments from which the script reads a claim. */
  void writeTo(List<String> arguments, long waitedNanos, RejoinedFraction rejoined) {
    arguments.add(order());
    arguments.add(Long.toString(waitedNanos / 1000));
    arguments.add(tenant);
    arguments.add(Integer.toString(charges.size()));
    for (Charge charge : charges) {
      arguments.add(charge.limit);
      arguments.add(Long.toString(charge.amount));
      arguments.add(Long.toString(rejoined.partOf(charge.capacity)));
      arguments.add(charge.needed ? "1" : "0");
    }
  }
}
