package io.sluice.internal.usage;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The summaries of the last hour. Older ones are merged into longer ones, so there are about forty.
 * One thread at a time may use it.
 */
final class History {
  private static final long SECOND = 1_000_000_000;

  /** Oldest first. */
  private final List<Summary> summaries = new ArrayList<>();

  void add(Summary latest) {
    long now = latest.end();
    summaries.removeIf(old -> now - old.end() >= Usage.LONGEST_WINDOW);
    if (!latest.isEmpty()) {
      latest.reachBack(
          summaries.isEmpty()
              ? Usage.LONGEST_WINDOW
              : now - summaries.get(summaries.size() - 1).end());
      summaries.add(latest);
    }
    for (int i = summaries.size() - 1; i > 0; i--) {
      Summary earlier = summaries.get(i - 1);
      Summary later = summaries.get(i);
      long width = widthAt(now - later.end());
      if (Math.floorDiv(earlier.end(), width) == Math.floorDiv(later.end(), width)) {
        earlier.addAll(summaries.remove(i), EnumSet.allOf(Dimension.class));
        earlier.compact();
      }
    }
  }

  /** How much time one summary of this age may cover. */
  private static long widthAt(long age) {
    long seconds = age < 10 * SECOND ? 1 : age < 120 * SECOND ? 10 : age < 600 * SECOND ? 60 : 300;
    return seconds * SECOND;
  }

  /** The sum of those that ended after {@code since}, which the caller may keep. */
  Summary since(long since, Set<Dimension> dimensions) {
    Summary sum = new Summary();
    for (Summary summary : summaries) {
      if (summary.end() - since > 0) {
        sum.addAll(summary, dimensions);
      }
    }
    dimensions.forEach(dimension -> sum.by(dimension).trim());
    return sum;
  }
}
