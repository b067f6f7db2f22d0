package io.sluice.internal.errors;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.pool.HikariVersion;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.sql.Values;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLNonTransientException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sluice's own exceptions. No refusal that comes through a pool has a type or a SQLSTATE that the
 * pool takes for a broken connection.
 */
public final class Errors {
  private static final String QUERY_CANCELED = "57014";

  /** When to try again after a wait, if nothing better is known. */
  public static final Duration SOON = Duration.ofSeconds(1);

  private Errors() {}

  public static SQLException badConfiguration(String message) {
    return new SQLNonTransientConnectionException(message, "08001");
  }

  public static SQLException badValue(String message) {
    return new BadValue(message);
  }

  public static SQLException connectionClosed() {
    return new SQLNonTransientConnectionException("The connection is closed", "08003");
  }

  public static void throwIfAny(@Nullable SQLException e) throws SQLException {
    if (e != null) {
      throw e;
    }
  }

  /** For a statement that never reached the database. */
  public static SQLException refusal(Reason reason, String queue, String why) {
    return refusal(reason, queue, why, reason == Reason.FULL ? SOON : null);
  }

  public static SQLException refusal(
      Reason reason, String queue, String why, @Nullable Duration retryAfter) {
    return create(new Facts(reason, queue, false, retryAfter), why);
  }

  /** For a statement that Sluice stopped on the database. */
  public static SQLException stopped(
      Reason reason, String queue, String why, @Nullable Throwable cause) {
    SQLException e = create(new Facts(reason, queue, true, null), why);
    e.initCause(cause);
    return e;
  }

  /** For a waiter that was blocked on a limit, and perhaps found its queue full. */
  public static SQLException leftQueue(
      Reason reason,
      ResourceQueue queue,
      String why,
      @Nullable Limit blockedOn,
      @Nullable Limit queueLength,
      int waiting,
      long waited,
      Duration retryAfter) {
    StringBuilder text = new StringBuilder(why).append("; waited ").append(millis(waited));
    if (blockedOn != null) {
      text.append(" for ").append(counts(blockedOn, queue, "in use"));
    }
    if (queueLength != null) {
      text.append(", with no room in ").append(counts(queueLength, queue, "waiting"));
    } else {
      text.append(", one of ").append(Math.max(1, waiting)).append(" waiting");
    }
    boolean callerGaveUp = reason == Reason.CANCELLED || reason == Reason.DEADLINE;
    return refusal(reason, queue.name(), text.toString(), callerGaveUp ? null : retryAfter);
  }

  /** For a caller that waited in Sluice for the pool's whole timeout. Its type is HikariCP's. */
  public static SQLException poolTimeout(
      String queue,
      Limit waitedFor,
      int pending,
      long waited,
      String holders,
      @Nullable Throwable cause) {
    String why =
        "the pool's timeout ran out; waited %s for %s (%d of %d in use)%s%s"
            .formatted(
                millis(waited),
                waitedFor.name(),
                waitedFor.used(),
                waitedFor.configuredCapacity(),
                pending == 0 ? "" : ", one of " + pending + " waiting",
                holders);
    Facts facts = new Facts(Reason.QUEUE_TIMEOUT, queue, false, SOON);
    String state = cause instanceof SQLException known ? known.getSQLState() : QUERY_CANCELED;
    return new NoConnection(facts.message(why), state, cause, facts);
  }

  /**
   * For each call on a connection that Sluice has ended. A pool above drops it on this SQLSTATE.
   */
  public static SQLException transactionExpired(
      String queue, String why, @Nullable Throwable cause) {
    Facts facts = new Facts(Reason.STATEMENT_TIMEOUT, queue, true, null);
    return new Expired(
        facts.message(why + ", so its connection was closed and its uncommitted work is lost"),
        cause,
        facts);
  }

  private static String counts(Limit limit, ResourceQueue of, String state) {
    QueueLimits queue = of.limits();
    return limit.reach() == Limit.Reach.PAUSE
        ? limit.nameFor(of.name())
        : "%s (%s of %s %s)"
            .formatted(
                limit.nameFor(of.name()),
                amount(limit.used(), limit, queue),
                amount(limit.configuredCapacity(), limit, queue),
                state);
  }

  private static String amount(long amount, Limit limit, QueueLimits queue) {
    if (limit.reach() == Limit.Reach.BUDGET) {
      return millis(amount);
    } else if (limit.name().equals(queue.memory.name())) {
      return Values.memoryText(amount);
    }
    return limit.name().equals(queue.cost.name())
        ? number(amount / QueueLimits.COST_SCALE)
        : Long.toString(amount);
  }

  public static String number(double value) {
    return BigDecimal.valueOf(Math.min(value, Double.MAX_VALUE))
        .setScale(2, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }

  public static String millis(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(nanos) + " ms";
  }

  private static SQLException create(Facts facts, String why) {
    String message = facts.message(why);
    return switch (facts.reason) {
      case FULL -> new Transient(message, "53400", facts);
      case QUEUE_TIMEOUT -> new Transient(message, QUERY_CANCELED, facts);
      case STATEMENT_TIMEOUT, DEADLINE ->
          HikariVersion.callerEvictsOnTimeout()
              ? new Transient(message, QUERY_CANCELED, facts)
              : new Timeout(message, facts);
      case CANCELLED -> new Cancelled(message, facts);
      case COST, RULE, QUARANTINE -> new Rejected(message, facts);
    };
  }

  /** A type of its own tells it from a driver's exception with the same SQLSTATE. */
  static final class BadValue extends SQLDataException {
    private static final long serialVersionUID = 1L;

    BadValue(String message) {
      super(message, "22023");
    }
  }

  private record Facts(Reason reason, String queue, boolean started, @Nullable Duration retryAfter)
      implements Serializable {
    String message(String why) {
      return "Sluice queue \"" + queue + "\": " + why;
    }
  }

  private interface WithFacts extends Refusal {
    Facts facts();

    @Override
    default Reason reason() {
      return facts().reason;
    }

    @Override
    default String queue() {
      return facts().queue;
    }

    @Override
    default boolean started() {
      return facts().started;
    }

    @Override
    default Optional<Duration> retryAfter() {
      return Optional.ofNullable(facts().retryAfter);
    }
  }

  private static final class Transient extends SQLTransientException implements WithFacts {
    private static final long serialVersionUID = 1L;
    private final Facts facts;

    Transient(String message, String state, Facts facts) {
      super(message, state);
      this.facts = facts;
    }

    @Override
    public Facts facts() {
      return facts;
    }
  }

  private static final class NoConnection extends SQLTransientConnectionException
      implements WithFacts {
    private static final long serialVersionUID = 1L;
    private final Facts facts;

    NoConnection(String message, @Nullable String state, @Nullable Throwable cause, Facts facts) {
      super(message, state, cause);
      this.facts = facts;
    }

    @Override
    public Facts facts() {
      return facts;
    }
  }

  private static final class Expired extends SQLNonTransientConnectionException
      implements WithFacts {
    private static final long serialVersionUID = 1L;
    private final Facts facts;

    Expired(String message, @Nullable Throwable cause, Facts facts) {
      super(message, "08003", cause);
      this.facts = facts;
    }

    @Override
    public Facts facts() {
      return facts;
    }
  }

  private static final class Timeout extends SQLTimeoutException implements WithFacts {
    private static final long serialVersionUID = 1L;
    private final Facts facts;

    Timeout(String message, Facts facts) {
      super(message, QUERY_CANCELED);
      this.facts = facts;
    }

    @Override
    public Facts facts() {
      return facts;
    }
  }

  private static final class Cancelled extends SQLException implements WithFacts {
    private static final long serialVersionUID = 1L;
    private final Facts facts;

    Cancelled(String message, Facts facts) {
      super(message, QUERY_CANCELED);
      this.facts = facts;
    }

    @Override
    public Facts facts() {
      return facts;
    }
  }

  private static final class Rejected extends SQLNonTransientException implements WithFacts {
    private static final long serialVersionUID = 1L;
    private final Facts facts;

    Rejected(String message, Facts facts) {
      super(message, "53000");
      this.facts = facts;
    }

    @Override
    public Facts facts() {
      return facts;
    }
  }
}
