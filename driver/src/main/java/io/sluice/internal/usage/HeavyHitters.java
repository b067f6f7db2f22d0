package io.sluice.internal.usage;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The heaviest tallies of one dimension, and the sum of all others.
 *
 * <p>This is weighted Space-Saving, with its evictions in batches. When the table has twice the
 * entries that it is to keep, the lighter half goes. A name that comes later is ranked as if it had
 * had as much weight as any that went. So one with more than a {@value #KEPT}th of all weight is
 * never lost, and no tally falls short by more than that part. Nothing is counted twice or not at
 * all: what goes is added to {@link #other}.
 */
public final class HeavyHitters {
  static final int KEPT = 250;

  private final Map<@Nullable String, Tally> tallies = new HashMap<>();
  private final Tally other = new Tally(null, null, 0);
  private long heaviestEvicted;

  HeavyHitters() {}

  /** The tally is this table's only until the next call. */
  Tally tally(@Nullable String name, @Nullable String sql) {
    Tally tally = tallies.get(name);
    if (tally == null) {
      if (tallies.size() == 2 * KEPT) {
        keepHeaviest(Tally::greatestWeight);
      }
      tally = new Tally(name, sql, heaviestEvicted);
      tallies.put(name, tally);
    }
    return tally;
  }

  void addAll(HeavyHitters later) {
    later.tallies.values().forEach(one -> tally(one.name(), one.sql()).addAll(one));
    other.addAll(later.other);
  }

  void trim() {
    keepHeaviest(Tally::weight);
  }

  void compact() {
    trim();
    tallies.values().forEach(Tally::compact);
    other.compact();
  }

  private void keepHeaviest(ToLongFunction<Tally> weight) {
    int excess = tallies.size() - KEPT;
    if (excess <= 0) {
      return;
    }
    long[] weights = tallies.values().stream().mapToLong(weight).sorted().toArray();
    long bound = weights[excess - 1];
    long ties = Arrays.stream(weights, 0, excess).filter(one -> one == bound).count();
    for (Iterator<Tally> each = tallies.values().iterator(); each.hasNext(); ) {
      Tally tally = each.next();
      long own = weight.applyAsLong(tally);
      if (own < bound || (own == bound && ties-- > 0)) {
        heaviestEvicted = Math.max(heaviestEvicted, tally.greatestWeight());
        other.addAll(tally);
        each.remove();
      }
    }
  }

  boolean isEmpty() {
    return tallies.isEmpty();
  }

  /** Those that are kept by name, the largest total time first. */
  public List<Tally> named() {
    return tallies.values().stream()
        .sorted(Comparator.comparingLong(Tally::totalTime).reversed())
        .toList();
  }

  /** The sum of the rest, or null if there is none. */
  public @Nullable Tally other() {
    return other.isEmpty() ? null : other;
  }

  /** One figure of all that was counted. */
  public long sum(ToLongFunction<Tally> figure) {
    return tallies.values().stream().mapToLong(figure).sum() + figure.applyAsLong(other);
  }
}
