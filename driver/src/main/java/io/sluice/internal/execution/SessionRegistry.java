package io.sluice.internal.execution;

import io.sluice.internal.runtime.ThreadContext;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The open sessions of this JVM, found by their source or by the thread that last used them.
 *
 * <p>Above a pool, a session comes and goes with each request, and a concurrent set with a
 * thread-local list would add a third to all that Sluice costs. So a new session first tries the
 * cell of the thread that made it, in one array. Only if that is taken, by a further connection of
 * the thread or by another thread with the same cell, does it join its source's set and its
 * thread's list. Any thread may call any method.
 */
public final class SessionRegistry<S extends SessionRegistry.Member> {
  /** What the registry asks of a session. */
  public interface Member {
    /** Whether it is open, and this thread was the last to use it. */
    boolean belongsTo(Thread thread);

    /** What identifies the pool or URL that it came from. */
    Object source();
  }

  private static final int CELLS = 128;

  /** Gives each cell a cache line of its own. */
  private static final int SPACING = 16;

  private final AtomicReferenceArray<@Nullable S> cells =
      new AtomicReferenceArray<>(CELLS * SPACING);
  private final Class<S> type;

  public SessionRegistry(Class<S> type) {
    this.type = type;
  }

  /** The open sessions of one source. */
  public final class OfSource {
    private final Object source;
    private final Runnable onAdd;
    private final Set<S> withoutCell = ConcurrentHashMap.newKeySet();

    /** {@code onAdd} runs each time that a session has joined. */
    public OfSource(Object source, Runnable onAdd) {
      this.source = source;
      this.onAdd = onAdd;
    }

    /** Adds a session that the current thread has made, and returns what {@link #remove} needs. */
    int add(S session) {
      int cell = cellOf(Thread.currentThread());
      if (!cells.compareAndSet(cell, null, session)) {
        withoutCell.add(session);
      }
      try {
        onAdd.run();
      } catch (RuntimeException | Error e) {
        remove(session, cell);
        throw e;
      }
      return cell;
    }

    /** May be called again. */
    void remove(S session, int cell) {
      if (!cells.compareAndSet(cell, session, null)) {
        withoutCell.remove(session);
      }
    }

    public List<S> all() {
      List<S> all = new ArrayList<>(withoutCell);
      for (int i = 0; i < cells.length(); i += SPACING) {
        S session = cells.get(i);
        if (session != null && session.source() == source) {
          all.add(session);
        }
      }
      return all;
    }

    /** About how many there are, in constant time. */
    public int count() {
      int count = withoutCell.size();
      for (int i = 0; i < cells.length(); i += SPACING) {
        S session = cells.get(i);
        count += session != null && session.source() == source ? 1 : 0;
      }
      return count;
    }

    SessionRegistry<S> registry() {
      return SessionRegistry.this;
    }
  }

  /** Call just before a session comes to belong to the current thread. */
  void moveToCurrentThread(S session) {
    Thread thread = Thread.currentThread();
    if (cells.get(cellOf(thread)) != session) {
      List<WeakReference<Object>> used = ThreadContext.current().resources();
      used.removeIf(earlier -> !(earlier.get() instanceof Member other && other.belongsTo(thread)));
      used.add(new WeakReference<>(session));
    }
  }

  /** The open sessions that a thread was the last to use. */
  public List<S> of(ThreadContext context) {
    List<S> sessions = new ArrayList<>(2);
    for (WeakReference<Object> reference : context.resources()) {
      addIfOf(context.thread(), type.cast(reference.get()), sessions);
    }
    addIfOf(context.thread(), cells.get(cellOf(context.thread())), sessions);
    return sessions;
  }

  private void addIfOf(Thread thread, @Nullable S session, List<S> sessions) {
    if (session != null && session.belongsTo(thread) && !sessions.contains(session)) {
      sessions.add(session);
    }
  }

  private static int cellOf(Thread thread) {
    return (int) (thread.getId() & (CELLS - 1)) * SPACING;
  }
}
