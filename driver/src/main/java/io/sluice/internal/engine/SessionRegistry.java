package io.sluice.internal.engine;

import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The sessions of one pool, which come and go with each request.
 *
 * <p>Each takes the seat of the thread that made it. That one step, on a cache line of the thread's
 * own, lets both the pool and the thread find it. Only a session whose seat is taken, by a further
 * connection of that thread or by another thread with the same seat, joins a set.
 */
final class SessionRegistry extends AbstractCollection<Session> {
  private static final int COUNT = 128;
  private static final int SPACING = 16;

  /** All pools share them, so that a thread has only one place to look. */
  private static final AtomicReferenceArray<@Nullable Session> SEATS =
      new AtomicReferenceArray<>(COUNT * SPACING);

  private final Set<Session> bypass = ConcurrentHashMap.newKeySet();

  static int ofCurrentThread() {
    return (int) (Thread.currentThread().getId() & (COUNT - 1)) * SPACING;
  }

  /** The session in the current thread's seat, which may be another thread's. */
  static @Nullable Session here() {
    return SEATS.get(ofCurrentThread());
  }

  /** The session must not be here already. */
  @Override
  public boolean add(Session session) {
    return SEATS.compareAndSet(session.seat, null, session) || bypass.add(session);
  }

  @Override
  public boolean remove(@Nullable Object other) {
    return other instanceof Session session
        && (SEATS.compareAndSet(session.seat, session, null) || bypass.remove(session));
  }

  @Override
  public Iterator<Session> iterator() {
    return snapshot().iterator();
  }

  @Override
  public int size() {
    return snapshot().size();
  }

  @SuppressWarnings("ReferenceEquality") // Each pool has its own.
  private List<Session> snapshot() {
    List<Session> all = new ArrayList<>(bypass);
    for (int i = 0; i < SEATS.length(); i += SPACING) {
      Session session = SEATS.get(i);
      if (session != null && session.source.sessions == this) {
        all.add(session);
      }
    }
    return all;
  }
}
