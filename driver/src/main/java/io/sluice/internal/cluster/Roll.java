package io.sluice.internal.cluster;

/**
 * Decides from the heartbeats how much of each limit Redis may give to this JVM's statements.
 *
 * <p>After an outage Redis lacks the slots of the JVMs that are not back yet, and those still start
 * statements on their shares. A JVM that is back starts none without asking, and asks only for the
 * shares of those that are back, until all are or have had the time to be. So no JVM uses a whole
 * limit while another that reaches Redis uses its share on top.
 *
 * <p>Only the {@link Courier}'s thread changes it.
 */
final class Roll {
  volatile Census census;

  private final Timing timing;
  private final Ledger ledger;
  private final Member.Host host;
  private boolean newcomer = true;
  private boolean degraded;
  private boolean regrouping;
  private long regroupingSince;

  Roll(Timing timing, Ledger ledger, Member.Host host, Census census) {
    this.timing = timing;
    this.ledger = ledger;
    this.host = host;
    this.census = census;
  }

  /** Called before each attempt to reach Redis. */
  void begin() {
    regrouping = true;
  }

  void joined(Census now) {
    regroupingSince = System.nanoTime();
    heard(now, 1);
  }

  /** Of the JVMs that Redis knows, {@code renewed} have had a heartbeat since this one joined. */
  void heard(Census now, int renewed) {
    boolean wasWhole = ledger.isWhole();
    // After an outage, an older lease says nothing of what its JVM has started meanwhile.
    int back = wasWhole ? now.jvms() : renewed;
    regrouping &=
        !newcomer
            && back < census.jvms()
            && System.nanoTime() - regroupingSince < timing.regroup().toNanos();
    newcomer = false;
    if (regrouping) {
      ledger.open(new Quorum(back, census.jvms()));
      degrade("waiting for the other JVMs to join again");
    } else {
      census = now;
      ledger.open(Quorum.ALL);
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
    ledger.close();
    degrade(why);
  }

  private void degrade(String why) {
    if (!degraded) {
      degraded = true;
      host.degraded(why);
    }
  }
}
