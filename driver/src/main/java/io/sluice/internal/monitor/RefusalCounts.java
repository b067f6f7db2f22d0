package io.sluice.internal.monitor;

import io.sluice.internal.errors.Cause;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;

/** A count for each {@link Cause}. */
@SuppressWarnings("EnumOrdinal") // The array is made from the same enum.
final class RefusalCounts {
  private final AtomicLongArray counts = new AtomicLongArray(Cause.values().length);

  void add(Cause cause) {
    counts.incrementAndGet(cause.ordinal());
  }

  Map<String, Long> byLabel() {
    Map<String, Long> all = new LinkedHashMap<>();
    for (Cause cause : Cause.values()) {
      all.put(cause.label(), counts.get(cause.ordinal()));
    }
    return Collections.unmodifiableMap(all);
  }
}
