package io.sluice.internal.cluster;

/**
 * Decides from the heartbeats how much of each limit Redis may give to this JVM's statements.
 *
 * <p>After an outage Redis lacks the slots of the JVMs that are not back yet, and those still start
 * statements on their shares. A JVM that is back starts none without asking, and asks only for the
 * shares of those that are back, until all are or have had the time to be. So no JVM uses a whole
 * limit while another that reaches Redis uses its share on top.
 *
 * <p>Only the {@link RedisSyncLoop}'s thread changes it.
 */
final class MembershipTracker {
  volatile ClusterSnapshot snapshot;

  private final Timing timing;
  private final PermitTable permits;
  private final Member.Host host;
  private boolean newcomer = true;
  private boolean degraded;
  private boolean regrouping;
  private long regroupingSince;

  MembershipTracker(
      Timing timing, PermitTable permits, Member.Host host, ClusterSnapshot snapshot) {
    this.timing = timing;
    this.permits = permits;
    this.host = host;
    this.snapshot = snapshot;
  }

  /** Called before each attempt to reach Redis. */
  void begin() {
    regrouping = true;
  }

  void joined(ClusterSnapshot now) {
    regroupingSince = System.nanoTime();
    heard(now, 1);
  }

  /** Of the JVMs that Redis knows, {@code renewed} have had a heartbeat since this one joined. */
  void heard(ClusterSnapshot now, int renewed) {
    boolean wasWhole = permits.isWhole();
    // After an outage, an older lease says nothing of what its JVM has started meanwhile.
    int back = wasWhole ? now.jvms() : renewed;
    regrouping &=
        !newcomer
            && back < snapshot.jvms()
            && System.nanoTime() - regroupingSince < timing.regroup().toNanos();
    newcomer = false;
    if (regrouping) {
      permits.open(new RejoinedFraction(back, snapshot.jvms()));
      degrade("waiting for the other JVMs to join again");
    } else {
      snapshot = now;
      permits.open(RejoinedFraction.ALL);
      if (!wasWhole) {
        degraded = false;
        host.recovered();
      }
    }
    host.heard();
  }

  boolean isRegrouping() {
    return regrouping;
  }

  void lost(String why) {
    newcomer = false;
    permits.close();
    degrade(why);
  }

  private void degrade(String why) {
    if (!degraded) {
      degraded = true;
      host.degraded(why);
    }
  }
}
