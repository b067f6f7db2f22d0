package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.cluster.ClusterRequest;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.cluster.PermitEntry;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Keeps the cluster's count of a running statement equal to this JVM's. It never waits. */
final class ClusterPermit {
  private final ReentrantLock lock = new ReentrantLock();
  private final Member member;
  private final ClusterScope scope;
  private @Nullable PermitEntry entry;

  ClusterPermit(Member member, ClusterScope scope, PermitEntry entry) {
    this.member = member;
    this.scope = scope;
    this.entry = entry;
  }

  /** Reads the permit under the lock, so that of two changes that race the later one counts. */
  void follow(Execution execution) {
    lock.lock();
    try {
      Demand held = requireNonNull(execution.permit).held();
      if (held != null) {
        ClusterRequest request =
            scope.request(held, ClusterRequest.Rank.ORDINARY, limit -> false, false);
        entry = member.hold(request, entry);
      } else if (entry != null) {
        member.end(entry);
        entry = null;
      }
    } finally {
      lock.unlock();
    }
  }
}
