package io.sluice.api;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.runtime.CurrentWorkload;
import io.sluice.internal.runtime.ThreadContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Says where the statements of the current thread belong, for code that does not write its own SQL.
 * A workload is immutable, and its scopes nest.
 *
 * <pre>{@code
 * try (var scope = Workload.current().withQueue("reports").withPriority(5).open()) {
 *   repository.monthlyTotals();
 * }
 * }</pre>
 *
 * <p>An unknown queue or a priority outside 0 to 39 fails each statement in the scope with SQLSTATE
 * 22023.
 */
public final class Workload {
  private static final Workload DEFAULT = new Workload(null, null, null, null, true, null);
  private static final Workload UNMANAGED = new Workload(null, null, null, null, false, null);

  /** It keeps deadlines far from overflow. */
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(365);

  /**
   * A time limit.
   *
   * @param timeout null once a scope has started it
   * @param deadline by {@link System#nanoTime}, that of the scopes that have been opened, if any
   */
  private record TimeLimit(@Nullable Duration timeout, @Nullable Long deadline) {}

  private final @Nullable String queue;
  private final @Nullable Integer priority;
  private final @Nullable String tenant;
  private final @Nullable String tag;
  private final boolean managed;
  private final @Nullable TimeLimit limit;

  private Workload(
      @Nullable String queue,
      @Nullable Integer priority,
      @Nullable String tenant,
      @Nullable String tag,
      boolean managed,
      @Nullable TimeLimit limit) {
    this.queue = queue;
    this.priority = priority;
    this.tenant = tenant;
    this.tag = tag;
    this.managed = managed;
    this.limit = limit;
  }

  /** The workload of this thread's innermost open scope, or one that says nothing. */
  public static Workload current() {
    Workload open = (Workload) CurrentWorkload.OF_THREAD.get();
    return open == null ? DEFAULT : open;
  }

  /** A workload to which no queue, rule or timeout applies, as a schema migration needs. */
  public static Workload unmanaged() {
    return UNMANAGED;
  }

  /** Sends statements to this queue, whatever the roles and rules say. */
  public Workload withQueue(String name) {
    return new Workload(
        name.strip().toLowerCase(Locale.ROOT), priority, tenant, tag, managed, limit);
  }

  /** Gives statements this priority, 0 to 39, unless they carry a hint. */
  public Workload withPriority(int value) {
    return new Workload(queue, value, tenant, tag, managed, limit);
  }

  /** Counts statements as this tenant's. Tenants of equal priority take turns. */
  public Workload withTenant(String name) {
    return new Workload(queue, priority, requireNonNull(name), tag, managed, limit);
  }

  /** Labels statements, for a rule's {@code tag} condition and for operators. */
  public Workload withTag(String label) {
    return new Workload(queue, priority, tenant, requireNonNull(label), managed, limit);
  }

  /**
   * Gives each scope of this workload one deadline, from when it is opened, for all of its
   * checkouts, waits and statements. An earlier deadline of this workload stands. Past it they fail
   * with {@link Refusal.Reason#DEADLINE}, but {@code commit}, {@code rollback} and {@code close}
   * work.
   */
  public Workload withTimeout(Duration timeout) {
    Duration bounded =
        timeout.isNegative()
            ? Duration.ZERO
            : timeout.compareTo(LONGEST_TIMEOUT) > 0 ? LONGEST_TIMEOUT : timeout;
    return with(new TimeLimit(bounded, limit == null ? null : limit.deadline));
  }

  /**
   * Frees work from the deadline that it has inherited, as a task that outlives a request needs.
   */
  public Workload withoutTimeout() {
    return with(null);
  }

  private Workload with(@Nullable TimeLimit other) {
    return new Workload(queue, priority, tenant, tag, managed, other);
  }

  /** The time until the deadline, which is negative past it. It is empty if no scope has one. */
  public Optional<Duration> timeLeft() {
    return limit == null || limit.deadline == null
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(limit.deadline - System.nanoTime()));
  }

  /** The queue in lower case, or null to leave it to the settings. */
  public @Nullable String queue() {
    return queue;
  }

  /** The priority, or null to leave it to the settings. */
  public @Nullable Integer priority() {
    return priority;
  }

  /** The tenant, or null. */
  public @Nullable String tenant() {
    return tenant;
  }

  /** The tag, or null. */
  public @Nullable String tag() {
    return tag;
  }

  /** False for {@link #unmanaged()} and for all that is derived from it. */
  public boolean isManaged() {
    return managed;
  }

  /** Makes this the current thread's workload until the scope is closed, on the same thread. */
  public Scope open() {
    Scope scope = new Scope(CurrentWorkload.OF_THREAD.get());
    CurrentWorkload.OF_THREAD.set(started());
    return scope;
  }

  private Workload started() {
    if (limit == null || limit.timeout == null) {
      return this;
    }
    long own = System.nanoTime() + limit.timeout.toNanos();
    return with(
        new TimeLimit(
            null, limit.deadline == null || own - limit.deadline < 0 ? own : limit.deadline));
  }

  /** Returns a task that runs in this workload on whichever thread it is given to. */
  public Runnable wrap(Runnable task) {
    List<ThreadContext> submitters = ThreadContext.forTask();
    return () -> {
      List<ThreadContext> before = ThreadContext.swapSubmitters(submitters);
      try (Scope ignored = open()) {
        task.run();
      } finally {
        ThreadContext.swapSubmitters(before);
      }
    };
  }

  /** Returns a task that runs in this workload on whichever thread it is given to. */
  public <T> Callable<T> wrap(Callable<T> task) {
    List<ThreadContext> submitters = ThreadContext.forTask();
    return () -> {
      List<ThreadContext> before = ThreadContext.swapSubmitters(submitters);
      try (Scope ignored = open()) {
        return task.call();
      } finally {
        ThreadContext.swapSubmitters(before);
      }
    };
  }

  /** An open workload. Closing it restores the one that was current before. */
  public static final class Scope implements AutoCloseable {
    private final Thread owner = Thread.currentThread();
    private final @Nullable Object outer;
    private boolean closed;

    private Scope(@Nullable Object outer) {
      this.outer = outer;
    }

    @Override
    public void close() {
      if (Thread.currentThread() != owner) {
        throw new IllegalStateException(
            "A workload scope must be closed by the thread that opened it; use Workload.wrap to"
                + " cross threads");
      }
      if (!closed) {
        closed = true;
        CurrentWorkload.OF_THREAD.set(outer);
      }
    }
  }
}
