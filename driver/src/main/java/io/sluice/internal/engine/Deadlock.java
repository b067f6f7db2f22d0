package io.sluice.internal.engine;

import io.sluice.internal.dialect.Blocking;

/**
 * Finds out whether the statements that fill a limit are, or may be, waiting for one that waits for
 * it. Times count from the start of that wait, and {@code patience} is {@code deadlock_timeout}.
 */
final class Deadlock {
  /**
   * A lock holder first asks whether it blocks anyone after this long, and then at doubling
   * intervals up to {@code deadlock_timeout}, because its victims wait for as long as it does.
   */
  private static final long FIRST_QUESTION_NANOS = 10_000_000;

  /**
   * A statement that is likely to be short gets the fallback this many doublings sooner. If it is
   * slow after all, only that many more pass.
   */
  private static final int HEAD_START = 5;

  private final Engine engine;
  private final Holdings holdings;
  private Blocking blocking = Blocking.NO;

  /** 0 until the first question. */
  private long askedAt;

  Deadlock(Engine engine, Holdings holdings) {
    this.engine = engine;
    this.holdings = holdings;
  }

  /** The database's last answer. */
  Blocking blocking() {
    return blocking;
  }

  /** Asks the database if it is time to, and tells whether the standing may have changed. */
  boolean askIfDue(long waited, long patience) {
    if (waited < nextQuestion(patience)) {
      return false;
    }
    askedAt = waited;
    Blocking before = blocking;
    blocking = holdings.askDatabase();
    if (blocking == Blocking.YES) {
      engine.lastRescue = System.nanoTime();
    }
    return blocking != before || holdings.includeLocks();
  }

  private long nextQuestion(long patience) {
    return askedAt == 0 && !holdings.includeLocks()
        ? patience
        : askedAt + Math.min(Math.max(askedAt, FIRST_QUESTION_NANOS), patience);
  }

  /**
   * Where the database cannot say, lets a waiter past a limit that has stalled. Returns when there
   * is next something to do.
   */
  long fallBack(Claim claim, long waited, long patience) {
    long due = Long.MAX_VALUE;
    if (blocking == Blocking.UNKNOWN && holdings.areLikelySoonFreed()) {
      due = waited + claim.rescue(patience >> HEAD_START, true);
    } else if (blocking == Blocking.UNKNOWN || holdings.includeSlots()) {
      due = waited < patience ? patience : waited + claim.rescue(patience, false);
    }
    return Math.min(due, nextQuestion(patience));
  }
}
