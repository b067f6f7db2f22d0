package io.sluice.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.PendingPermit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Scheduler.LocalPermit;
import io.sluice.internal.cluster.ClusterRequest.Rank;
import io.sluice.internal.runtime.Clock;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pending permit of which some limits count across the cluster. No one decision can take them
 * all, so it takes three parts, the narrow before the wide: those of its queue's limits that are
 * local, then the cluster's from Redis, and then the rest, such as the pool.
 *
 * <pre>
 * WAIT_LOCAL_QUEUE --> WAIT_REDIS &lt;--> WAIT_LOCAL_REST --> GRANTED
 *                           ^                 ^               ^
 *                           +--> DEGRADED &lt;---+               |
 *                                    +------------------------+      any --> ENDED
 * </pre>
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>{@link #rest} is present just in WAIT_LOCAL_REST and DEGRADED. It counts the cluster's
 *       limits here too, but only in DEGRADED, when Redis cannot decide, do they bind, at this
 *       JVM's part.
 *   <li>In WAIT_LOCAL_REST it keeps its slot in Redis for 50 ms at first, and twice as long each
 *       time. The connections might all be held by statements that wait for that very slot.
 *   <li>{@code max_queued} bounds the threads that one JVM gives up to waiting, so it is local.
 * </ul>
 *
 * <p>The statement's thread makes every transition, in {@link #poll} or {@link #abandon}, and may
 * pass through several in one call. Other threads call {@link #changed} and {@link #blockedOn}.
 */
final class ClusterAcquisition implements PendingPermit {
  private enum State {
    WAIT_LOCAL_QUEUE,
    WAIT_REDIS,
    WAIT_LOCAL_REST,
    DEGRADED,
    GRANTED,
    /** Refused or abandoned. */
    ENDED
  }

  /** An entry in Redis, and the limits that its charges stand for, less its tenant's. */
  private record Asked(PermitEntry entry, List<Limit> limits) {}

  private static final long FIRST_KEEP_NANOS = 50_000_000;

  private final Scheduler scheduler;
  private final Clock clock;
  private final Member member;
  private final ClusterScope scope;
  private final long since;
  private final Runnable onChange;
  private final Set<ClusterAcquisition> pending;

  private volatile @Nullable LocalPermit ofQueue;
  private volatile @Nullable Asked asked;
  private volatile @Nullable LocalPermit rest;
  private volatile boolean due;

  private State state = State.WAIT_LOCAL_QUEUE;
  private volatile Demand demand;
  private BypassPolicy bypass;
  private boolean overdue;
  private long keepNanos = FIRST_KEEP_NANOS;

  /** When it first waited for the rest with its present slot; 0 until then. */
  private long keptSince;

  /** What has been counted against {@code max_queued}, if anything. */
  private @Nullable Demand queued;

  private @Nullable QueueFull refusal;
  private @Nullable Permit granted;
  private boolean bypassedStall;

  /** It is in {@code pending} from {@link #begin} until its wait ends. */
  ClusterAcquisition(
      Scheduler scheduler,
      Clock clock,
      Member member,
      ClusterScope scope,
      Demand demand,
      BypassPolicy bypass,
      long since,
      Runnable onChange,
      Set<ClusterAcquisition> pending) {
    this.scheduler = scheduler;
    this.clock = clock;
    this.member = member;
    this.scope = scope;
    this.demand = demand;
    this.bypass = bypass;
    this.since = since;
    this.onChange = onChange;
    this.pending = pending;
  }

  void begin() {
    Demand first = queuePart();
    ofQueue =
        scope.queue() == null || !first.isEmpty()
            ? scheduler.admit(first, bypass, this::changed)
            : null;
    pending.add(this);
    Limit blockedOn = poll() == null ? blockedOn() : null;
    if (blockedOn != null && blockedOn.reach() != Limit.Reach.AUTOPILOT) {
      Limit full = scheduler.enterQueue(demand, bypass);
      if (full == null) {
        queued = demand;
      } else {
        refusal = new QueueFull(full, blockedOn);
        abandon();
      }
    }
  }

  /** Something that it waits for has changed. */
  void changed() {
    due = true;
    onChange.run();
  }

  @Override
  public long untilDue() {
    if (due) {
      return 0;
    }
    return entryState() == PermitEntry.State.HELD
        ? keptSince + keepNanos - clock.nanoTime()
        : Long.MAX_VALUE;
  }

  @Override
  public @Nullable Permit poll() {
    due = false;
    LocalPermit own = ofQueue;
    if (state == State.GRANTED || state == State.ENDED || (own != null && own.poll() == null)) {
      return granted;
    }
    boolean redisDecides = member.isUp() && askRedisIfDue();
    PermitEntry.State entry = entryState();
    boolean held = entry == PermitEntry.State.HELD;
    if (entry == PermitEntry.State.ASKED || entry == PermitEntry.State.WAITING) {
      enter(State.WAIT_REDIS);
      return null;
    }
    enter(held || redisDecides ? State.WAIT_LOCAL_REST : State.DEGRADED);
    LocalPermit local = requireNonNull(rest).poll();
    if (local == null && held) {
      giveSlotBackIfDue();
    } else if (local != null && (held || (state == State.DEGRADED && holdWithoutRedis()))) {
      grant(local);
    } else if (local != null) {
      due = true; // The rest has come, so it is time to ask for the slot again.
    }
    return granted;
  }

  private void enter(State next) {
    if (next == state) {
      return;
    }
    // The scheduler counts a statement as waiting only while it waits there.
    demand
        .queue()
        .countWaiting((next == State.WAIT_REDIS ? 1 : 0) - (state == State.WAIT_REDIS ? 1 : 0));
    LocalPermit earlier = rest;
    if (earlier != null) {
      rest = null;
      earlier.abandon();
    }
    state = next;
    if (next == State.WAIT_LOCAL_REST || next == State.DEGRADED) {
      rest = scheduler.admit(restPart(), restBypass(), this::changed);
    } else if (next == State.GRANTED || next == State.ENDED) {
      pending.remove(this);
      if (queued != null) {
        scheduler.leaveQueue(queued);
        queued = null;
      }
    }
  }

  /** Returns false if Redis failed to decide. */
  private boolean askRedisIfDue() {
    PermitEntry.State entry = entryState();
    boolean gaveSlotBack =
        entry == PermitEntry.State.ENDED
            && state == State.WAIT_LOCAL_REST
            && requireNonNull(rest).poll() == null;
    if (entry == PermitEntry.State.HELD || entry == PermitEntry.State.ASKED || gaveSlotBack) {
      return true;
    }
    ClusterRequest request = request();
    Asked last = asked;
    if (entry == PermitEntry.State.WAITING
        && request.equals(requireNonNull(last).entry.request())) {
      return true;
    }
    keptSince = 0;
    PermitEntry next;
    if (request.needsNothing()) {
      leaveRedis();
      next = member.hold(request, null);
    } else {
      next = member.ask(request, since, last == null ? null : last.entry, this::changed);
    }
    asked = new Asked(next, scope.limitsOf(demand));
    due = true; // The wait for the answer may have used up another reason to wake.
    return entryState() != PermitEntry.State.ENDED;
  }

  /** Notes what this JVM's part has admitted. Returns false if Redis has come back to decide. */
  private boolean holdWithoutRedis() {
    asked = new Asked(member.hold(request(), null), List.of());
    // Read afterwards: a session that opens later sends this entry to Redis as it opens.
    if (member.isUp()) {
      leaveRedis();
    }
    return entryState() == PermitEntry.State.HELD;
  }

  private void giveSlotBackIfDue() {
    long now = clock.nanoTime();
    keptSince = keptSince == 0 ? now : keptSince;
    if (now - keptSince >= keepNanos) {
      keepNanos *= 2;
      leaveRedis();
    }
  }

  private void grant(LocalPermit local) {
    LocalPermit own = ofQueue;
    PermitEntry entry = requireNonNull(asked).entry;
    bypassedStall =
        entry.bypassedStall() || local.bypassedStall() || (own != null && own.bypassedStall());
    if (own == null) {
      rest = null;
    } else {
      own.recharge(requireNonNull(own.held()), demand); // The next step releases the rest.
    }
    granted = new ClusterPermit(own == null ? local : own, member, scope, entry);
    enter(State.GRANTED);
  }

  private ClusterRequest request() {
    Rank rank = bypass.ahead() ? Rank.AHEAD : overdue ? Rank.OVERDUE : Rank.ORDINARY;
    boolean tenantPasses =
        demand.tenant() != null && bypass.passes().test(scheduler.tenantLimit(demand));
    return scope.request(demand, rank, bypass.passes(), tenantPasses);
  }

  private Demand queuePart() {
    Demand part = demand.waitingIn();
    return scope.queue() == null
        ? part.ownQueue()
        : part.only(limit -> limit.reach().isPacing()).forTenant(null);
  }

  /** A pause is asked for again, since it may have begun during the wait for Redis. */
  private Demand restPart() {
    Demand part = demand.waitingIn();
    if (scope.queue() == null) {
      return part.only(limit -> !limit.reach().isOfQueue()).forTenant(null);
    }
    return ofQueue == null ? part : part.only(limit -> limit.reach() != Limit.Reach.BUDGET);
  }

  private BypassPolicy restBypass() {
    return state == State.DEGRADED
        ? bypass
        : new BypassPolicy(
            bypass.passes().or(scope::includes), bypass.ahead(), bypass.mayBypassStall());
  }

  private PermitEntry.State entryState() {
    Asked last = asked;
    return last == null ? PermitEntry.State.ENDED : last.entry.state();
  }

  /** The local part that it waits for now, if it waits for one. */
  private @Nullable LocalPermit awaited() {
    LocalPermit own = ofQueue;
    return own != null && own.poll() == null ? own : rest;
  }

  /** A limit of the cluster's is shown with the counts that bind: Redis's, or this JVM's part. */
  @Override
  public @Nullable Limit blockedOn() {
    Asked last = asked;
    if (last != null && last.entry.state() == PermitEntry.State.WAITING) {
      List<ClusterRequest.Charge> charges = last.entry.request().charges();
      int index = last.entry.blockedOnIndex();
      int place = index - (charges.size() - last.limits.size());
      Limit limit =
          place < 0 ? demand.tenantQueue().newTenantLimit(Limit.NONE) : last.limits.get(place);
      return limit.withCounts(last.entry.blockedOnUsed(), charges.get(index).capacity());
    }
    LocalPermit local = awaited();
    Limit limit = local == null ? null : local.blockedOn();
    return limit != null && scope.includes(limit)
        ? limit.withCounts(limit.used(), limit.localCapacity())
        : limit;
  }

  @Override
  public @Nullable QueueFull refusal() {
    return refusal;
  }

  @Override
  public void amend(Demand newDemand, BypassPolicy newBypass) {
    ClusterRequest before = request();
    demand = newDemand;
    bypass = newBypass;
    LocalPermit own = ofQueue;
    if (own != null) {
      own.amend(queuePart(), bypass);
    }
    LocalPermit local = rest;
    if (local != null) {
      local.amend(restPart(), restBypass());
      if (!request().charges().equals(before.charges())) {
        leaveRedis();
      }
    }
    due = true;
  }

  @Override
  public void markOverdue() {
    LocalPermit local = awaited();
    Limit blockedOn = blockedOn();
    if (local != null) {
      local.markOverdue();
    } else if (!overdue && blockedOn != null && demand.queue().competesFor(blockedOn)) {
      overdue = true;
      due = true;
    }
  }

  @Override
  public long bypassStalled(long stallTimeout, boolean onlyThis) {
    LocalPermit local = awaited();
    if (local != null) {
      return local.bypassStalled(stallTimeout, onlyThis);
    }
    Asked last = asked;
    if (last != null) {
      member.bypassStalled(last.entry, stallTimeout);
    }
    return stallTimeout / 2;
  }

  @Override
  public boolean bypassedStall() {
    return bypassedStall;
  }

  @Override
  public void abandon() {
    enter(State.ENDED);
    if (granted != null) {
      granted.release();
      granted = null;
    }
    leaveRedis();
    LocalPermit own = ofQueue;
    if (own != null) {
      own.abandon();
    }
  }

  private void leaveRedis() {
    Asked last = asked;
    if (last != null) {
      member.end(last.entry);
    }
  }
}
