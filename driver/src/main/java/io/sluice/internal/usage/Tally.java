package io.sluice.internal.usage;

import org.jspecify.annotations.Nullable;

/** What one digest, tag, tenant or queue has used. Times are nanoseconds. */
public final class Tally {
  private final @Nullable String name;
  private final @Nullable String sql;
  private final RunTimes runTimes = new RunTimes();
  private long calls;
  private long totalTime;
  private long waits;
  private long waitTime;
  private long refused;
  private long connectionTime;
  private @Nullable String queue;

  /** The most weight that it can have had before {@link HeavyHitters} last took it in. */
  private final long missed;

  Tally(@Nullable String name, @Nullable String sql, long missed) {
    this.name = name;
    this.sql = sql;
    this.missed = missed;
  }

  void addRun(long nanos) {
    calls++;
    totalTime += nanos;
    runTimes.add(nanos);
  }

  void addWait(long nanos) {
    waits++;
    waitTime += nanos;
  }

  void addRefusal() {
    refused++;
  }

  void addCheckout(long nanos) {
    connectionTime += nanos;
  }

  void ranIn(@Nullable String name) {
    queue = name;
  }

  void addAll(Tally later) {
    calls += later.calls;
    totalTime += later.totalTime;
    waits += later.waits;
    waitTime += later.waitTime;
    refused += later.refused;
    connectionTime += later.connectionTime;
    queue = later.calls > 0 ? later.queue : queue;
    runTimes.addAll(later.runTimes);
  }

  void compact() {
    runTimes.compact();
  }

  /** What decides whether it is kept. A refusal counts as a millisecond, since it uses no time. */
  long weight() {
    return totalTime + connectionTime + refused * 1_000_000;
  }

  long greatestWeight() {
    return weight() + missed;
  }

  boolean isEmpty() {
    return calls == 0 && waits == 0 && weight() == 0;
  }

  /** Null for what has no tag, no tenant or no queue. */
  public @Nullable String name() {
    return name;
  }

  /** Null unless it is of a digest. */
  public @Nullable String sql() {
    return sql;
  }

  public long calls() {
    return calls;
  }

  public long totalTime() {
    return totalTime;
  }

  public long percentile(double percent) {
    return runTimes.percentile(percent);
  }

  public long waits() {
    return waits;
  }

  public long waitTime() {
    return waitTime;
  }

  public long refused() {
    return refused;
  }

  public long connectionTime() {
    return connectionTime;
  }

  /** That of one of its latest runs. */
  public @Nullable String queue() {
    return queue;
  }
}
