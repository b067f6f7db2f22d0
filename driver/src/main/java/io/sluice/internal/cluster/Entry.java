package io.sluice.internal.cluster;

/** One statement's entry in the {@link Ledger}, whose lock guards every change to it. */
public final class Entry {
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
  volatile Request request;
  volatile State state;
  volatile int lackingIndex;
  volatile long lackingUsed;
  volatile boolean rescued;

  /** Whether it had to wait, in which case others may well be waiting for it. */
  volatile boolean contended;

  /** Whether Redis has been told of it. */
  boolean sent;

  /** If above 0, the stall in nanoseconds after which Redis is to let it past a limit. */
  long patience;

  Entry(long id, Request request, State state, long since, Runnable onChange) {
    this.id = id;
    this.request = request;
    this.state = state;
    this.since = since;
    this.onChange = onChange;
  }

  public State state() {
    return state;
  }

  public Request request() {
    return request;
  }

  /** Which of its charges did not fit when it began to wait. */
  public int lackingIndex() {
    return lackingIndex;
  }

  /** How much of that limit was in use then. */
  public long lackingUsed() {
    return lackingUsed;
  }

  /** Whether it was let past a limit that had stalled. */
  public boolean wasRescued() {
    return rescued;
  }
}
