package io.sluice.internal.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A list that nearly always has one element or none, in the order of adding. Any thread may call
 * any method. Elements are compared by identity.
 *
 * <p>The oldest has a field of its own. With a copy-on-write list for a session's executions,
 * Sluice adds a tenth more to a point query.
 */
public final class SmallConcurrentList<T> {
  @SuppressWarnings("rawtypes")
  private static final AtomicReferenceFieldUpdater<SmallConcurrentList, @Nullable Object> OLDEST =
      AtomicReferenceFieldUpdater.newUpdater(SmallConcurrentList.class, Object.class, "oldest");

  @SuppressWarnings("rawtypes")
  private static final AtomicReferenceFieldUpdater<SmallConcurrentList, Object[]> OTHERS =
      AtomicReferenceFieldUpdater.newUpdater(SmallConcurrentList.class, Object[].class, "others");

  private static final Object[] NONE = {};

  private volatile @Nullable T oldest;

  @SuppressWarnings({"VolatileArrayField", "NullAway.Init"}) // Copied on write, through OTHERS.
  private volatile Object[] others;

  public SmallConcurrentList() {
    OTHERS.lazySet(this, NONE);
  }

  /** It is a full fence, so what the caller reads next it reads after others can see this. */
  public void add(T element) {
    if (others.length > 0 || !OLDEST.compareAndSet(this, null, element)) {
      OTHERS.updateAndGet(
          this, before -> Stream.concat(Stream.of(before), Stream.of(element)).toArray());
    }
  }

  /** Call once for each that was added. */
  public void remove(T element) {
    if (oldest == element) {
      OLDEST.lazySet(this, null);
    } else {
      OTHERS.updateAndGet(
          this, before -> Stream.of(before).filter(other -> other != element).toArray());
    }
  }

  public int size() {
    return (oldest == null ? 0 : 1) + others.length;
  }

  /** A copy. */
  public List<T> all() {
    List<T> all = new ArrayList<>(1);
    forEach(all::add);
    return all;
  }

  @SuppressWarnings("unchecked") // Only add puts anything in.
  public void forEach(Consumer<T> action) {
    T first = oldest;
    if (first != null) {
      action.accept(first);
    }
    for (Object other : others) {
      action.accept((T) other);
    }
  }
}
