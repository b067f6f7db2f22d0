package io.sluice.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.internal.cluster.PermitEntry.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What this JVM holds and awaits, and which of that Redis has yet to hear. It does no I/O.
 *
 * <p>The permit table is the truth and Redis a copy. While it is closed, no wait begins in it and
 * what is held is only noted; each new session with Redis begins by sending all of that. So a
 * restart, a lapsed lease and a lost message are repaired in the same way. No id is used twice, so
 * a late grant cannot start another statement.
 *
 * <pre>
 * ask --> ASKED --- Redis's answer ---> WAITING --- its grant ---> HELD &lt;--- hold
 *           +---------------------------------------------------->  |
 * any of the three --- end, or the table closes before a grant ---> ENDED
 * </pre>
 *
 * <p>Statements' threads ask, hold and end. The sync loop and its listener open, close and answer.
 * Every change is made under the lock, and an entry's volatile fields may be read without it.
 */
final class PermitTable {
  private final ReentrantLock lock = new ReentrantLock();

  @GuardedBy("lock")
  private final Map<Long, PermitEntry> entries = new HashMap<>();

  @GuardedBy("lock")
  private final Set<PermitEntry> unsent = new LinkedHashSet<>();

  private volatile boolean open;
  private volatile RejoinedFraction rejoined = RejoinedFraction.ALL;

  @GuardedBy("lock")
  private long unsentSince;

  @GuardedBy("lock")
  private long lastId;

  @GuardedBy("lock")
  private long session;

  boolean isOpen() {
    return open;
  }

  /** Whether it is open, and asks for whole limits. */
  boolean isWhole() {
    return open && rejoined.back() == rejoined.of();
  }

  /**
   * Redis holds a waiter to the capacity that it asked with, so a change of the JVMs that are back
   * ends every wait.
   */
  void open(RejoinedFraction present) {
    lock.lock();
    try {
      if (!present.equals(rejoined)) {
        rejoined = present;
        endWaits(false);
      }
      open = true;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Marks Redis as unavailable, and ends the waits. At the first failure, statements that are
   * blocked on a full limit go on waiting until the next attempt, so that other JVMs can drop to
   * their parts.
   */
  void close() {
    lock.lock();
    try {
      endWaits(open);
      open = false;
    } finally {
      lock.unlock();
    }
  }

  @GuardedBy("lock")
  private void endWaits(boolean sparesContended) {
    for (PermitEntry entry : new ArrayList<>(entries.values())) {
      boolean waits = entry.state != State.HELD;
      if (waits && sparesContended && entry.contended) {
        entry.state = State.WAITING; // A join that failed has marked it to be asked again.
      } else if (waits) {
        end(entry);
        entry.onChange.run();
      }
    }
  }

  /** The id of the entry that has waited in Redis for longest, or 0. */
  long oldestWaiter() {
    lock.lock();
    try {
      return entries.values().stream()
          .filter(entry -> entry.state == State.WAITING)
          .mapToLong(entry -> entry.id)
          .min()
          .orElse(0);
    } finally {
      lock.unlock();
    }
  }

  /** Redis hears of the new entry and the end of the old together, so nobody slips in between. */
  PermitEntry ask(
      ClusterRequest request, long since, @Nullable PermitEntry replaced, Runnable onChange) {
    lock.lock();
    try {
      if (replaced != null) {
        end(replaced);
      }
      PermitEntry entry =
          new PermitEntry(++lastId, request, open ? State.ASKED : State.ENDED, since, onChange);
      return entry.state == State.ASKED ? note(entry) : entry;
    } finally {
      lock.unlock();
    }
  }

  /** Counts a request whatever the limits, in place of what {@code held} counted, if anything. */
  PermitEntry hold(ClusterRequest request, @Nullable PermitEntry held) {
    lock.lock();
    try {
      if (held == null || held.state != State.HELD) {
        return note(new PermitEntry(++lastId, request, State.HELD, System.nanoTime(), () -> {}));
      }
      held.request = request;
      return note(held);
    } finally {
      lock.unlock();
    }
  }

  @GuardedBy("lock")
  private PermitEntry note(PermitEntry entry) {
    entries.put(entry.id, entry);
    report(entry);
    return entry;
  }

  @GuardedBy("lock")
  private void report(PermitEntry entry) {
    if (unsent.isEmpty()) {
      unsentSince = System.nanoTime();
    }
    unsent.add(entry);
  }

  void end(PermitEntry entry) {
    lock.lock();
    try {
      entry.state = State.ENDED;
      if (entries.remove(entry.id) != null) {
        unsent.remove(entry);
        if (entry.sent) {
          report(entry);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  void bypassStalled(PermitEntry entry, long stallTimeout) {
    lock.lock();
    try {
      if (entry.state == State.WAITING) {
        entry.stallTimeout = stallTimeout;
        report(entry);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Takes all that is held as updates, for a new session. Those that wait ask again afterwards. */
  List<String> restate(long newSession) {
    List<String> pendingUpdates = new ArrayList<>();
    lock.lock();
    try {
      session = newSession;
      unsent.clear();
      for (PermitEntry entry : entries.values()) {
        if (entry.state == State.HELD) {
          write(entry, pendingUpdates);
        } else {
          entry.state = State.ASKED;
          report(entry);
        }
      }
      return pendingUpdates;
    } finally {
      lock.unlock();
    }
  }

  /** In nanoseconds; the greatest long if there are none. */
  long untilUpdatesAreAsOldAs(long age) {
    lock.lock();
    try {
      return unsent.isEmpty() ? Long.MAX_VALUE : unsentSince + age - System.nanoTime();
    } finally {
      lock.unlock();
    }
  }

  /** Takes what has changed, as the script's arguments. */
  List<String> drain() {
    List<String> pendingUpdates = new ArrayList<>();
    lock.lock();
    try {
      for (PermitEntry entry : unsent) {
        write(entry, pendingUpdates);
      }
      unsent.clear();
      return pendingUpdates;
    } finally {
      lock.unlock();
    }
  }

  @GuardedBy("lock")
  private void write(PermitEntry entry, List<String> pendingUpdates) {
    State state = entry.state;
    pendingUpdates.add(
        switch (state) {
          case ASKED -> "ask";
          case WAITING -> "rescue";
          case HELD -> "hold";
          case ENDED -> "drop";
        });
    pendingUpdates.add(Long.toString(entry.id));
    if (state == State.WAITING) {
      pendingUpdates.add(Long.toString(entry.stallTimeout / 1000));
    } else if (state != State.ENDED) {
      entry.request.writeTo(pendingUpdates, System.nanoTime() - entry.since, rejoined);
    }
    entry.sent = true;
  }

  /**
   * Ignores an answer to an earlier session: joining gives away whatever was not restated as held.
   *
   * @param blockedOn counts the charges from 1; 0 is a grant, and -1 a grant past a limit
   */
  void answer(long toSession, long id, int blockedOn, long used) {
    PermitEntry entry;
    lock.lock();
    try {
      entry = entries.get(id);
      // A grant comes by another connection, and may overtake the answer that it must wait.
      if (toSession != session || entry == null || entry.state == State.HELD) {
        return;
      }
      entry.blockedOnIndex = Math.max(0, blockedOn - 1);
      entry.blockedOnUsed = used;
      entry.bypassed = blockedOn < 0;
      entry.contended |= blockedOn > 0;
      entry.state = blockedOn > 0 ? State.WAITING : State.HELD;
    } finally {
      lock.unlock();
    }
    entry.onChange.run();
  }
}
