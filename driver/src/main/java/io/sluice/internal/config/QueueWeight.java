package io.sluice.internal.config;

/** A queue's {@code priority}: its claim on the limits that queues compete for. */
public enum QueueWeight {
  MIN(0.1),
  LOW(1),
  MEDIUM(9),
  HIGH(90),
  MAX(900);

  private final double weight;

  QueueWeight(double weight) {
    this.weight = weight;
  }

  /** Competing queues get time in proportion to this. */
  public double weight() {
    return weight;
  }
}
