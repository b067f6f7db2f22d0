package io.sluice.internal.execution;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The executions of one session, oldest first. Any thread may add, remove or look.
 *
 * <p>Nearly always there is just one, so that has a field of its own. With a copy-on-write list
 * alone, Sluice adds a tenth more to a point query.
 */
final class Executions {
  private static final AtomicReferenceFieldUpdater<Executions, @Nullable Execution> OLDEST =
      AtomicReferenceFieldUpdater.newUpdater(Executions.class, Execution.class, "oldest");
  private static final AtomicReferenceFieldUpdater<Executions, Execution[]> OTHERS =
      AtomicReferenceFieldUpdater.newUpdater(Executions.class, Execution[].class, "others");
  private static final Execution[] NONE = {};

  private volatile @Nullable Execution oldest;

  @SuppressWarnings({"VolatileArrayField", "NullAway.Init"}) // Copied on write, through OTHERS.
  private volatile Execution[] others;

  Executions() {
    OTHERS.lazySet(this, NONE);
  }

  /** It is a full fence, so what the caller reads next it reads after others can see this. */
  void add(Execution execution) {
    if (others.length > 0 || !OLDEST.compareAndSet(this, null, execution)) {
      OTHERS.updateAndGet(
          this,
          before ->
              Stream.concat(Stream.of(before), Stream.of(execution)).toArray(Execution[]::new));
    }
  }

  /** Call once for each that was added. */
  void remove(Execution execution) {
    if (oldest == execution) {
      OLDEST.lazySet(this, null);
    } else {
      OTHERS.updateAndGet(
          this,
          before ->
              Stream.of(before).filter(other -> other != execution).toArray(Execution[]::new));
    }
  }

  int size() {
    return (oldest == null ? 0 : 1) + others.length;
  }

  List<Execution> all() {
    List<Execution> all = new ArrayList<>(1);
    forEach(all::add);
    return all;
  }

  void forEach(Consumer<Execution> action) {
    Execution first = oldest;
    if (first != null) {
      action.accept(first);
    }
    for (Execution other : others) {
      action.accept(other);
    }
  }
}
