package io.sluice.internal.autopilot;

/**
 * What one checkout has done with its connection, as it would have on an idle database. Only the
 * thread that uses the connection touches it. Times are in nanoseconds.
 */
public final class Hold {
  private static final long LONG_NANOS = 50_000_000;

  /** As much work as this in one statement would be heavy beyond doubt. */
  private static final long HEAVY_WORK_NANOS = 16_000_000;

  final PoolReserve reserve;

  /** In light statements, and in heavy ones that were pinned. */
  private long work;

  /** All of the time in statements, their waits included. */
  private long inStatements;

  private long quickest = Long.MAX_VALUE;
  private boolean ranHeavy;
  private boolean ranHeavyPinned;

  public Hold(PoolReserve reserve) {
    this.reserve = reserve;
  }

  void ranLight(long took, long unloaded) {
    quickest = Math.min(quickest, unloaded);
    work += Math.min(took, unloaded);
    inStatements += took;
  }

  /** One that could give its connection back is held to the limit by itself. */
  void ranHeavy(long took, long withWait, boolean pinned) {
    ranHeavy = true;
    ranHeavyPinned |= pinned;
    work += pinned ? took : 0;
    inStatements += withWait;
  }

  boolean ranOnlyLight() {
    return quickest != Long.MAX_VALUE && !ranHeavy;
  }

  /** How long it would have kept its connection, having kept it for {@code held}. */
  long unloaded(long held) {
    return Math.max(1, held - inStatements + work);
  }

  /** An ordinary transaction has up to thirty statements, however far away the database is. */
  boolean isLong(long held) {
    long roundTrips = quickest == Long.MAX_VALUE ? 0 : 30 * quickest;
    return ranHeavyPinned
        || work > HEAVY_WORK_NANOS + roundTrips
        || unloaded(held) > LONG_NANOS + roundTrips;
  }

  boolean wasMostlyWork(long held) {
    return 2 * work > unloaded(held);
  }
}
