package io.sluice.internal.queueing;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QuarantineSettings;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Hashes;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Trait;
import io.sluice.internal.sql.Values;
import io.sluice.internal.usage.Usage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes and ends the rules of {@code quarantine_after}. A <em>suspect</em> is one digest of one
 * tenant.
 *
 * <pre>
 * watched --- enough timeouts, over half its runs, no lock or stall --> has a rule
 *    ^                                                                      |
 *    +------- a trial ends in time, the rule lapses, or it is dropped ------+
 * </pre>
 *
 * <p>Only reads outside a transaction are watched, and only such statements meet these rules. The
 * {@link Router} applies them with all others. Any thread may call any method.
 */
public final class Quarantine {
  /** Of the names of its rules. */
  public static final String PREFIX = "quarantine_";

  static final int MOST_RULES = 1000;
  static final long TRIAL_NANOS = 30_000_000_000L;
  private static final int MOST_SUSPECTS = 20_000;

  /** How a run ended. */
  public enum Outcome {
    SUCCEEDED,
    TIMED_OUT,
    FAILED
  }

  private record Suspect(String digest, String tenant) {
    static Suspect of(AdmissionRequest request) {
      return new Suspect(
          request.shape().digest().id(),
          Objects.requireNonNullElse(request.workload().tenant(), Rule.NO_TENANT));
    }

    /** The same in every JVM, and with none of a user's text. */
    String ruleName() {
      return PREFIX
          + digest
          + (tenant.isEmpty() ? "" : "_" + HexFormat.of().formatHex(Hashes.sha256(tenant), 0, 4));
    }
  }

  private record Case(Rule rule, long since, AtomicLong nextTrial) {}

  private final Clock clock;
  private final long origin;
  private final Stalls stalls;
  private final Runnable rulesChanged;
  private final Map<Suspect, Case> cases = new ConcurrentHashMap<>();
  private final Cache<Suspect, RecentOutcomes> outcomes =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_SUSPECTS).build();

  Quarantine(Clock clock, Usage usage, Runnable rulesChanged) {
    this.clock = clock;
    this.origin = clock.nanoTime();
    this.stalls = new Stalls(clock, usage);
    this.rulesChanged = rulesChanged;
  }

  /** Forgets those that have lapsed, and gives the rest in name order. */
  List<Rule> rulesAt(Instant now) {
    cases.values().removeIf(one -> one.rule.hasLapsed(now));
    return cases.values().stream()
        .map(Case::rule)
        .sorted(Comparator.comparing(Rule::name))
        .toList();
  }

  /** Returns false if no quarantine has a rule of this name. */
  public boolean drop(String name) {
    boolean dropped = cases.values().removeIf(one -> one.rule.name().equals(name));
    if (dropped) {
      rulesChanged.run();
    }
    return dropped;
  }

  /** Whether a statement that a quarantine's rule matches is to run as if there were none. */
  boolean spares(AdmissionRequest request) {
    Case open = request.inTransaction() ? null : cases.get(Suspect.of(request));
    if (open == null) {
      return true;
    }
    long now = clock.nanoTime();
    long due = open.nextTrial.get();
    return now - due >= 0 && open.nextTrial.compareAndSet(due, now + TRIAL_NANOS);
  }

  private static boolean isWatched(AdmissionRequest request, AdmissionPlan plan) {
    return plan.queue().quarantine() != null
        && plan.route().quarantinedBy() == null
        && !request.inTransaction()
        && !request.shape().has(Trait.WRITES_OR_LOCKS);
  }

  /**
   * The housekeeper's visit to a statement that runs.
   *
   * @param timeout the least {@code statement_timeout} of a queue that quarantines
   * @return the nanoseconds until the next visit is due
   */
  public long visit(
      AdmissionRequest request,
      AdmissionPlan plan,
      long startedAt,
      long now,
      long timeout,
      TableLocks locks) {
    if (now - startedAt < timeout / 2) {
      return timeout / 2 - (now - startedAt);
    }
    RecentLatencies usual = request.runs().latencies();
    boolean watched = isWatched(request, plan);
    if (watched || !usual.hasRun() || usual.wasEverBrief()) {
      stalls.sawSlow(request.shape().digest().id(), now);
    }
    if (watched) {
      locks.askUnlessAskedSince(now - timeout / 2);
    }
    return timeout / 4;
  }

  /** Notes the end of a run. */
  void ran(
      AdmissionRequest request,
      AdmissionPlan plan,
      long startedAt,
      long took,
      Outcome ended,
      TableLocks locks) {
    if (!isWatched(request, plan)) {
      return;
    }
    QueueSettings queue = plan.queue();
    boolean timedOut =
        plan.enforced() ? ended == Outcome.TIMED_OUT : took > queue.statementTimeout();
    if (timedOut ? locks.wasLockedSince(startedAt) : ended != Outcome.SUCCEEDED) {
      return;
    }
    Suspect suspect = Suspect.of(request);
    RecentOutcomes recent = outcomes.get(suspect, same -> new RecentOutcomes());
    recent.add(timedOut, startedAt + took - origin);
    Case open = cases.isEmpty() ? null : cases.get(suspect);
    if (timedOut) {
      stalls.sawSlow(suspect.digest, startedAt + took);
      if (open == null && recent.takeIfMostlyTimeouts(requireNonNull(queue.quarantine()).after())) {
        locks.unlessLockedSince(
            startedAt,
            () -> {
              if (!stalls.wereMostSlow(startedAt, took)) {
                open(suspect, queue);
              }
            });
      }
    } else if (open != null && startedAt - open.since > 0 && cases.remove(suspect, open)) {
      outcomes.invalidate(suspect);
      rulesChanged.run();
      Log.get().info("Rule {} has ended, since its statement ran in time", open.rule.name());
    }
  }

  private void open(Suspect suspect, QueueSettings queue) {
    QuarantineSettings how = requireNonNull(queue.quarantine());
    Rule rule =
        new Rule(
            suspect.ruleName(),
            Rule.Source.QUARANTINE,
            null,
            null,
            null,
            null,
            null,
            suspect.digest,
            null,
            suspect.tenant,
            how.queue(),
            Values.UNSET,
            how.queue() == null
                ? "the statement is in quarantine, since it kept outrunning statement_timeout"
                : null,
            how.queue() != null,
            Instant.now().plusNanos(how.length()).truncatedTo(ChronoUnit.MILLIS));
    long now = clock.nanoTime();
    if (cases.size() < MOST_RULES
        && cases.putIfAbsent(suspect, new Case(rule, now, new AtomicLong(now + TRIAL_NANOS)))
            == null) {
      rulesChanged.run();
      Log.get()
          .warn(
              "Queue \"{}\" {} digest {} until {}, by rule {}",
              Log.oneLine(queue.name()),
              queue.mode() == Mode.ENFORCE ? "has quarantined" : "would quarantine",
              suspect.digest,
              rule.until(),
              rule.name());
    }
  }
}
