package io.sluice.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A local permit, whose count in Redis is kept equal to it. Nothing here waits for Redis. */
final class ClusterPermit implements Permit {
  private final Permit local;
  private final Member member;
  private final ClusterScope scope;
  private final ReentrantLock lock = new ReentrantLock();

  @GuardedBy("lock")
  private @Nullable PermitEntry entry;

  ClusterPermit(Permit local, Member member, ClusterScope scope, @Nullable PermitEntry entry) {
    this.local = local;
    this.member = member;
    this.scope = scope;
    this.entry = entry;
  }

  /** Has Redis count a local permit, whatever the limits. */
  static Permit counted(Permit local, Member member, ClusterScope scope) {
    ClusterPermit permit = new ClusterPermit(local, member, scope, null);
    permit.tellRedis();
    return permit;
  }

  @Override
  public @Nullable Demand held() {
    return local.held();
  }

  @Override
  public List<Limit> limits() {
    return local.limits();
  }

  @Override
  public void recharge(Demand from, Demand to) {
    local.recharge(from, to);
    tellRedis();
  }

  @Override
  public void release() {
    local.release();
    tellRedis();
  }

  @Override
  public Permit resume(Demand demand) {
    return counted(local.resume(demand), member, scope);
  }

  @Override
  public @Nullable Permit splitOff(Limit ofPool) {
    return local.splitOff(ofPool);
  }

  /**
   * Reads the local permit under the lock, so that of two changes that race the later one counts.
   */
  private void tellRedis() {
    lock.lock();
    try {
      Demand held = local.held();
      if (held != null) {
        entry =
            member.hold(
                scope.request(held, ClusterRequest.Rank.ORDINARY, limit -> false, false), entry);
      } else if (entry != null) {
        member.end(entry);
        entry = null;
      }
    } finally {
      lock.unlock();
    }
  }
}
