package io.sluice.internal.autopilot;

import org.jspecify.annotations.Nullable;

/**
 * A latency-based adaptive limit on how many statements of one class run at once. It has no clock
 * and no lock.
 *
 * <p>Statements that compute gain nothing beyond one for each CPU, which is the base. Those that
 * spend their time on I/O or locks do, and only their run times tell the two apart. So while
 * statements queue, a probe doubles the limit, and each run is compared with its shape's baseline.
 * At {@code k} times the concurrency, computing inflates a run {@code k} times and I/O not at all.
 * During a probe runs must stay under the cube root of {@code k}, and afterwards under the square
 * root. If they do not, the limit falls to the concurrency that did useful work, and the next probe
 * is put off, for longer after each one that fails.
 *
 * <p>{@code k} is the growth of this class or of all slow statements together, whichever is less.
 * Beside many others, doubling a few inflates little, so two limits would keep raising each other.
 */
final class AdaptiveConcurrencyLimit {

  /** The runs that it takes to fall, to rise, and to decide however much they scatter. */
  private static final int FEW = 4;

  private static final int ENOUGH = 8;
  private static final int MANY = 48;

  /** The pause after a failed probe, in multiples of the time that the probe took. */
  private static final int FIRST_REST = 16;

  private static final int LONGEST_REST = 64;

  /** A raised limit returns to the base after this many runs per slot, to renew the baselines. */
  private static final int RENEWAL = 300;

  /** A run at a concurrency that is hardly above its baseline's tells nothing. */
  private static final double LEAST_GROWTH = 0.1;

  private int base = 1;
  private int most = 1;
  private int limit = 1;
  private boolean fresh = true;
  private boolean probing;
  private int rest = FIRST_REST;
  private long restUntil;
  private long changedAt;
  private long raisedRuns;

  // The runs since the last verdict.
  private long since;
  private int runs;
  private int uninformative;
  private double running;
  private double inflation;
  private double excess;
  private double excessSquared;

  int limit() {
    return limit;
  }

  /** Starts afresh from the base, if either bound has changed. */
  void bound(int newBase, int newMost) {
    if (newBase != base || newMost != most) {
      base = newBase;
      most = newMost;
      limit = base;
      fresh = true;
    }
  }

  /**
   * Takes in a run that ends now.
   *
   * @param concurrent the runs of this latency class at its end, itself included
   * @param queued whether any statement waits for the limit
   * @param growth null if its shape has no baseline
   */
  void ran(
      long started,
      long now,
      long concurrent,
      boolean queued,
      LatencyClassifier.@Nullable Growth growth) {
    if (fresh) {
      fresh = false;
      rest = FIRST_REST;
      restUntil = now;
      change(base, now);
    }
    if (started - changedAt < 0) {
      return;
    }
    if (limit == base) {
      if (queued && growth != null && ++runs >= ENOUGH) {
        probeIfRested(now);
      }
    } else if (concurrent > base) {
      if (growth == null || growth.concurrency() < LEAST_GROWTH) {
        uninformative++;
      } else {
        add(concurrent, growth);
      }
      judge(now, queued);
    }
  }

  private void add(long concurrent, LatencyClassifier.Growth growth) {
    double concurrencyGrowth = Math.min(growth.concurrency(), Math.log((double) concurrent / base));
    double over = growth.time() - concurrencyGrowth / (probing ? 3 : 2);
    runs++;
    running += (double) concurrent;
    inflation += growth.time();
    excess += over;
    excessSquared += over * over;
  }

  private void judge(long now, boolean queued) {
    if (++raisedRuns > (long) RENEWAL * limit || (uninformative >= FEW && uninformative > runs)) {
      if (probing) {
        putOffProbes(now);
      }
      change(base, now);
      return;
    }
    if (runs < FEW) {
      return;
    }
    double mean = excess / runs;
    double variance = Math.max(0, excessSquared / runs - mean * mean);
    double error = runs >= MANY ? 0 : Math.sqrt(variance / (runs - 1));
    // A probe is given up more readily than a limit that has proved itself.
    if (mean > (probing ? 1 : 3) * error) {
      putOffProbes(now);
      double useful = running / runs / Math.exp(inflation / runs);
      change((int) Math.max(base, Math.min(limit - 1, Math.round(useful))), now);
    } else if (runs >= ENOUGH && mean <= -error) {
      rest = probing ? FIRST_REST : rest;
      probing = false;
      startCounting(now);
      if (queued) {
        probeIfRested(now);
      }
    }
  }

  private void putOffProbes(long now) {
    restUntil = now + (now - since) * rest;
    rest = Math.min(rest * 2, LONGEST_REST);
  }

  private void probeIfRested(long now) {
    if (limit < most && now - restUntil >= 0) {
      change((int) Math.min(most, limit * 2L), now);
      probing = true;
    }
  }

  private void change(int newLimit, long now) {
    limit = newLimit;
    probing = false;
    changedAt = now;
    raisedRuns = newLimit == base ? 0 : raisedRuns;
    startCounting(now);
  }

  private void startCounting(long now) {
    since = now;
    runs = 0;
    uninformative = 0;
    running = 0;
    inflation = 0;
    excess = 0;
    excessSquared = 0;
  }
}
