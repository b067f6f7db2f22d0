package io.sluice.internal.usage;

import io.sluice.api.Workload;
import io.sluice.internal.sql.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Where some threads count, so that those that run one shape share no cache line. It has a tally
 * for each combination of digest, queue, tag and tenant, and so a statement is counted once, and
 * not in each dimension.
 *
 * <p>Only the thread that has {@linkplain #tryLock locked} it may use it. No statement waits for
 * that lock: it tries another stripe.
 */
final class Stripe {
  /**
   * One combination.
   *
   * @param digest null for a checkout or a transaction
   * @param queue null for a statement that no queue takes
   */
  record Cell(
      @Nullable Digest digest,
      @Nullable String queue,
      @Nullable String tag,
      @Nullable String tenant,
      Tally tally) {}

  /** The table is half empty at most, so a search soon ends. */
  private static final int MOST_CELLS = 128;

  private static final int SLOTS = 2 * MOST_CELLS;
  private static final AtomicIntegerFieldUpdater<Stripe> LOCKED =
      AtomicIntegerFieldUpdater.newUpdater(Stripe.class, "locked");

  @SuppressWarnings("UnusedVariable") // Used through LOCKED.
  private volatile int locked;

  /** Null while nothing has been counted. */
  private @Nullable Cell @Nullable [] cells;

  private int size;

  /** Keeps the lock of the next stripe off this one's cache line. */
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long pad1, pad2, pad3, pad4, pad5, pad6;

  boolean tryLock() {
    return LOCKED.compareAndSet(this, 0, 1);
  }

  void unlock() {
    LOCKED.lazySet(this, 0);
  }

  /** It must not be {@linkplain #isFull full}. */
  @SuppressWarnings("ReferenceEquality") // A second object for one digest only takes a second cell.
  Tally tally(@Nullable Digest digest, @Nullable String queue, Workload workload) {
    if (cells == null) {
      cells = new Cell[SLOTS];
    }
    String tag = Names.bounded(workload.tag());
    String tenant = Names.bounded(workload.tenant());
    int hash = digest == null ? 0 : digest.id().hashCode();
    hash =
        ((hash * 31 + Objects.hashCode(queue)) * 31 + Objects.hashCode(tag)) * 31
            + Objects.hashCode(tenant);
    for (int slot = (hash * 0x9E3779B9) >>> 24; ; slot = (slot + 1) % SLOTS) {
      Cell cell = cells[slot];
      if (cell == null) {
        cell = new Cell(digest, queue, tag, tenant, new Tally(null, null, 0));
        cells[slot] = cell;
        size++;
        return cell.tally;
      } else if (cell.digest == digest
          && Objects.equals(cell.queue, queue)
          && Objects.equals(cell.tag, tag)
          && Objects.equals(cell.tenant, tenant)) {
        return cell.tally;
      }
    }
  }

  boolean isFull() {
    return size == MOST_CELLS;
  }

  /** Takes all cells out. */
  List<Cell> drain() {
    List<Cell> drained = new ArrayList<>(size);
    for (int slot = 0; cells != null && slot < SLOTS; slot++) {
      Cell cell = cells[slot];
      if (cell != null) {
        drained.add(cell);
      }
    }
    cells = null;
    size = 0;
    return drained;
  }
}
