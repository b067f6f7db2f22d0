package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.cluster.Entry;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.cluster.Request;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Keeps the cluster's count of a running statement equal to this JVM's. It never waits. */
final class SharedSlot {
  private final ReentrantLock lock = new ReentrantLock();
  private final Member member;
  private final Scope scope;
  private @Nullable Entry entry;

  SharedSlot(Member member, Scope scope, Entry entry) {
    this.member = member;
    this.scope = scope;
    this.entry = entry;
  }

  /** Reads the ticket under the lock, so that of two changes that race the later one counts. */
  void follow(Execution execution) {
    lock.lock();
    try {
      Demand held = requireNonNull(execution.ticket).held();
      if (held != null) {
        Request request = scope.request(held, Request.Rank.ORDINARY, limit -> false, false);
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
