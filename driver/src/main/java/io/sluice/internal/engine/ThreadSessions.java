package io.sluice.internal.engine;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * The open sessions that the current thread was the last to use. The thread holds only JDK classes
 * and weak references, so it keeps no class loader alive.
 */
final class ThreadSessions {
  private static final ThreadLocal<List<WeakReference<Session>>> USED = new ThreadLocal<>();

  private ThreadSessions() {}

  /**
   * Call before the session takes the current thread as its own, unless it is in that thread's
   * {@linkplain SessionRegistry seat}.
   */
  static void add(Session session) {
    List<WeakReference<Session>> used = USED.get();
    if (used == null) {
      used = new ArrayList<>(2);
      USED.set(used);
    }
    for (int i = used.size() - 1; i >= 0; i--) {
      Session other = used.get(i).get();
      if (other == null || !other.belongsToCurrentThread()) {
        used.remove(i);
      }
    }
    used.add(new WeakReference<>(session));
  }

  static List<Session> current() {
    List<Session> sessions = new ArrayList<>(2);
    List<WeakReference<Session>> used = USED.get();
    for (WeakReference<Session> reference :
        used == null ? List.<WeakReference<Session>>of() : used) {
      Session session = reference.get();
      if (session != null && session.belongsToCurrentThread()) {
        sessions.add(session);
      }
    }
    Session seated = SessionRegistry.here();
    if (seated != null && seated.belongsToCurrentThread() && !sessions.contains(seated)) {
      sessions.add(seated);
    }
    return sessions;
  }

  /** How many connections of this source the current thread holds. */
  static int connectionsFrom(ConnectionSource source) {
    int count = 0;
    for (Session session : current()) {
      count += session.source == source && session.holder.attached() != null ? 1 : 0;
    }
    return count;
  }

  /**
   * Whether the current thread holds another connection. One from a URL counts only in a
   * transaction or with a lock, since a pool above may have taken it back unseen.
   */
  static boolean holdOtherThan(Session own) {
    for (Session session : current()) {
      boolean held =
          session.isPooled() ? session.holder.attached() != null : session.transaction.mayBlock();
      if (held && !session.equals(own) && !session.passesThrough()) {
        return true;
      }
    }
    return false;
  }
}
