package io.sluice.internal.cluster;

/** One statement's entry in the {@link PermitTable}, whose lock guards every change to it. */
public final class PermitEntry {
  /** Where an entry stands. */
  public enum State {
    ASKED,
    WAITING,
    HELD,
    /** Given back, or lost with the connection before it was granted. */
    ENDED
  }

  final long id;
  final long since;
  final Runnable onChange;
  volatile ClusterRequest request;
  volatile State state;
  volatile int blockedOnIndex;
  volatile long blockedOnUsed;
  volatile boolean bypassed;

  /** Whether it had to wait, in which case others may well be waiting for it. */
  volatile boolean contended;

  /** Whether Redis has been told of it. */
  boolean sent;

  /** If above 0, the stall in nanoseconds after which Redis is to let it past a limit. */
  long stallTimeout;

  PermitEntry(long id, ClusterRequest request, State state, long since, Runnable onChange) {
    this.id = id;
    this.request = request;
    this.state = state;
    this.since = since;
    this.onChange = onChange;
  }

  public State state() {
    return state;
  }

  public ClusterRequest request() {
    return request;
  }

  /** Which of its charges did not fit when it began to wait. */
  public int blockedOnIndex() {
    return blockedOnIndex;
  }

  /** How much of that limit was in use then. */
  public long blockedOnUsed() {
    return blockedOnUsed;
  }

  /** Whether it was let past a limit that had stalled. */
  public boolean bypassedStall() {
    return bypassed;
  }
}
