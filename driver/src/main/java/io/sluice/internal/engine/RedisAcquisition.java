package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.cluster.ClusterRequest;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.cluster.PermitEntry;
import io.sluice.internal.cluster.PermitEntry.State;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link ClusterAcquisition} that Redis decides: one entry after another, all of one
 * age. Only {@link #blockedOn} may be called by another thread than the statement's.
 */
final class RedisAcquisition {
  private static final long FIRST_KEEP_NANOS = 50_000_000;

  /** An entry, and the limits that its charges stand for, less its tenant's. */
  private record Asked(PermitEntry entry, List<Limit> limits) {}

  private final Member member;
  private final long since;
  private final Runnable onChange;
  private volatile @Nullable Asked asked;
  private long keep = FIRST_KEEP_NANOS;
  private long keptSince;

  RedisAcquisition(Member member, long since, Runnable onChange) {
    this.member = member;
    this.since = since;
    this.onChange = onChange;
  }

  State state() {
    Asked now = asked;
    return now == null ? State.ENDED : now.entry.state();
  }

  PermitEntry entry() {
    return requireNonNull(asked).entry;
  }

  /** Asks in place of the last request, and waits for the answer. */
  void ask(ClusterRequest request, List<Limit> limits) {
    keptSince = 0;
    if (request.needsNothing()) {
      leave();
      asked = new Asked(member.hold(request, null), limits);
    } else {
      asked =
          new Asked(member.ask(request, since, asked == null ? null : entry(), onChange), limits);
    }
  }

  /** Counts what this JVM's share has admitted. Returns false if Redis has come back to decide. */
  boolean holdOnShare(ClusterRequest request) {
    asked = new Asked(member.hold(request, null), List.of());
    // Looked at afterwards: a permit table that opens later takes the entry to Redis as it does.
    if (member.isUp()) {
      leave();
    }
    return state() == State.HELD;
  }

  /**
   * Connections may all be held by statements that wait for the very slot that this one has. So it
   * keeps the slot only briefly while it waits for the rest, and twice as long each time, lest it
   * never get both.
   */
  void giveBackIfDue() {
    long now = System.nanoTime();
    keptSince = keptSince == 0 ? now : keptSince;
    if (now - keptSince >= keep) {
      keep *= 2;
      leave();
    }
  }

  long untilGiveBack() {
    return state() == State.HELD ? keptSince + keep - System.nanoTime() : Long.MAX_VALUE;
  }

  /** The limit that it waits for, with the cluster's counts, or null if it does not wait. */
  @Nullable Limit blockedOn() {
    Asked now = asked;
    if (now == null || now.entry.state() != State.WAITING) {
      return null;
    }
    List<ClusterRequest.Charge> charges = now.entry.request().charges();
    int index = now.entry.blockedOnIndex();
    int place = index - (charges.size() - now.limits.size());
    Limit limit = place < 0 ? Limit.ofTenant(Limit.NONE) : now.limits.get(place);
    return limit.seenAs(now.entry.blockedOnUsed(), charges.get(index).capacity());
  }

  void bypassStalled(long stallTimeout) {
    if (asked != null) {
      member.bypassStalled(entry(), stallTimeout);
    }
  }

  void leave() {
    if (asked != null) {
      member.end(entry());
    }
  }
}
