package io.sluice.internal.autopilot;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.latency.LatencyClass;

/** The parts of one pool that autopilot lets slower statements fill. */
public final class PoolReserve {
  /**
   * Connections that are kept for a latency class are lent out when none of it has come for this
   * long.
   */
  static final long LEND_AFTER_NANOS = 10_000_000_000L;

  final Limit slow = Limit.ofDatabase("autopilot's connections for slow statements");
  final Limit longs = Limit.ofDatabase("autopilot's connections for long statements");

  private final Reserve forShort = new Reserve();
  private final Reserve forMedium = new Reserve();

  public void arrived(LatencyClass latencyClass) {
    if (!latencyClass.isAtLeast(LatencyClass.LONG)) {
      (latencyClass == LatencyClass.SHORT ? forShort : forMedium).acquisition();
    }
  }

  void tick(long now) {
    forShort.tick(now);
    forMedium.tick(now);
  }

  long keptForShort(long poolSize) {
    return forShort.keep(poolSize / 5);
  }

  /** These serve unsure and mixed statements too. */
  long keptForMedium(long poolSize) {
    return forMedium.keep(poolSize / 10);
  }

  private static final class Reserve {
    private volatile boolean claimed = true;

    // Guarded by the autopilot's lock.
    private long claimedAt;
    private boolean lent;

    /** Writes once a tick at most, so that threads do not fight over the cache line. */
    void acquisition() {
      if (!claimed) {
        claimed = true;
      }
    }

    void tick(long now) {
      if (claimed) {
        claimed = false;
        claimedAt = now;
      }
      lent = now - claimedAt >= LEND_AFTER_NANOS;
    }

    long keep(long part) {
      return lent ? 0 : Math.max(1, part);
    }
  }
}
