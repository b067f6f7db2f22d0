package io.sluice.internal.cluster;

import io.sluice.internal.cluster.Entry.State;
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
 * <p>The ledger is the truth and Redis a copy. While it is closed, no wait begins in it and what is
 * held is only noted; each new session with Redis begins by sending all of that. So a restart, a
 * lapsed lease and a lost message are repaired in the same way. No id is used twice, so a late
 * grant cannot start another statement.
 */
final class Ledger {
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Long, Entry> entries = new HashMap<>();
  private final Set<Entry> unsent = new LinkedHashSet<>();
  private volatile boolean open;
  private volatile Quorum quorum = Quorum.ALL;
  private long unsentSince;
  private long lastId;
  private long session;

  boolean isOpen() {
    return open;
  }

  /** Whether it is open, and asks for whole limits. */
  boolean isWhole() {
    return open && quorum.back() == quorum.of();
  }

  /** Redis holds a waiter to the capacity that it asked with, so another quorum ends every wait. */
  void open(Quorum present) {
    lock.lock();
    try {
      if (!present.equals(quorum)) {
        quorum = present;
        endWaits(false);
      }
      open = true;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Ends every wait, but those for a full limit only if the ledger was closed before. Other JVMs
   * may hold more than their shares of such a limit, and get until the next attempt to drop to
   * them.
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

  private void endWaits(boolean sparesContended) {
    for (Entry entry : new ArrayList<>(entries.values())) {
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
  Entry ask(Request request, long since, @Nullable Entry replaced, Runnable onChange) {
    lock.lock();
    try {
      if (replaced != null) {
        end(replaced);
      }
      Entry entry = new Entry(++lastId, request, open ? State.ASKED : State.ENDED, since, onChange);
      return entry.state == State.ASKED ? note(entry) : entry;
    } finally {
      lock.unlock();
    }
  }

  /** Counts a request whatever the limits, in place of what {@code held} counted, if anything. */
  Entry hold(Request request, @Nullable Entry held) {
    lock.lock();
    try {
      if (held == null || held.state != State.HELD) {
        return note(new Entry(++lastId, request, State.HELD, System.nanoTime(), () -> {}));
      }
      held.request = request;
      return note(held);
    } finally {
      lock.unlock();
    }
  }

  private Entry note(Entry entry) {
    entries.put(entry.id, entry);
    report(entry);
    return entry;
  }

  private void report(Entry entry) {
    if (unsent.isEmpty()) {
      unsentSince = System.nanoTime();
    }
    unsent.add(entry);
  }

  void end(Entry entry) {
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

  void rescue(Entry entry, long patience) {
    lock.lock();
    try {
      if (entry.state == State.WAITING) {
        entry.patience = patience;
        report(entry);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Takes all that is held as news, for a new session. Those that wait ask again afterwards. */
  List<String> restate(long newSession) {
    List<String> news = new ArrayList<>();
    lock.lock();
    try {
      session = newSession;
      unsent.clear();
      for (Entry entry : entries.values()) {
        if (entry.state == State.HELD) {
          write(entry, news);
        } else {
          entry.state = State.ASKED;
          report(entry);
        }
      }
      return news;
    } finally {
      lock.unlock();
    }
  }

  /** In nanoseconds; the greatest long if there is no news. */
  long untilNewsIsAsOldAs(long age) {
    lock.lock();
    try {
      return unsent.isEmpty() ? Long.MAX_VALUE : unsentSince + age - System.nanoTime();
    } finally {
      lock.unlock();
    }
  }

  /** Takes what has changed, as the script's arguments. */
  List<String> drain() {
    List<String> news = new ArrayList<>();
    lock.lock();
    try {
      for (Entry entry : unsent) {
        write(entry, news);
      }
      unsent.clear();
      return news;
    } finally {
      lock.unlock();
    }
  }

  private void write(Entry entry, List<String> news) {
    State state = entry.state;
    news.add(
        switch (state) {
          case ASKED -> "ask";
          case WAITING -> "rescue";
          case HELD -> "hold";
          case ENDED -> "drop";
        });
    news.add(Long.toString(entry.id));
    if (state == State.WAITING) {
      news.add(Long.toString(entry.patience / 1000));
    } else if (state != State.ENDED) {
      entry.request.writeTo(news, System.nanoTime() - entry.since, quorum);
    }
    entry.sent = true;
  }

  /**
   * Ignores an answer to an earlier session: joining gives away whatever was not restated as held.
   *
   * @param lacking counts the charges from 1; 0 is a grant, and -1 a grant past a limit
   */
  void answer(long toSession, long id, int lacking, long used) {
    Entry entry;
    lock.lock();
    try {
      entry = entries.get(id);
      // A grant comes by another connection, and may overtake the answer that it must wait.
      if (toSession != session || entry == null || entry.state == State.HELD) {
        return;
      }
      entry.lackingIndex = Math.max(0, lacking - 1);
      entry.lackingUsed = used;
      entry.rescued = lacking < 0;
      entry.contended |= lacking > 0;
      entry.state = lacking > 0 ? State.WAITING : State.HELD;
    } finally {
      lock.unlock();
    }
    entry.onChange.run();
  }
}
