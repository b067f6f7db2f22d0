package io.sluice.internal.runtime;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * What one thread has used, in a form that other threads can read: a task that it has handed over
 * may need to know what it holds. The thread itself keeps only JDK classes and weak references, and
 * so keeps no class loader alive.
 */
public record ThreadContext(Thread thread, List<WeakReference<Object>> resources) {
  /** A task that keeps handing itself on must not build up a chain. */
  private static final int MOST_SUBMITTERS = 4;

  private static final ThreadLocal<List<WeakReference<Object>>> RESOURCES = new ThreadLocal<>();
  private static final ThreadLocal<@Nullable List<ThreadContext>> SUBMITTERS = new ThreadLocal<>();

  public static ThreadContext current() {
    List<WeakReference<Object>> resources = RESOURCES.get();
    if (resources == null) {
      resources = new CopyOnWriteArrayList<>();
      RESOURCES.set(resources);
    }
    return new ThreadContext(Thread.currentThread(), resources);
  }

  /** The threads through which the current task came, nearest first. */
  public static List<ThreadContext> submitters() {
    return Objects.requireNonNullElse(SUBMITTERS.get(), List.of());
  }

  /** What {@link #submitters} is to be in a task that this thread hands over. */
  public static List<ThreadContext> forTask() {
    List<ThreadContext> chain = new ArrayList<>(List.of(current()));
    for (ThreadContext earlier : submitters()) {
      if (chain.size() < MOST_SUBMITTERS && earlier.thread != Thread.currentThread()) {
        chain.add(earlier);
      }
    }
    return chain;
  }

  /** Sets {@link #submitters}, and returns what they were. */
  public static List<ThreadContext> swapSubmitters(List<ThreadContext> chain) {
    List<ThreadContext> before = submitters();
    SUBMITTERS.set(chain.isEmpty() ? null : chain);
    return before;
  }
}
