package io.sluice.internal.cluster;

import io.sluice.internal.cluster.Entry.State;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.SharedChanges;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This JVM as one of a cluster, from its start to its {@link #leave}. No caller waits for Redis for
 * longer than the timeout, and only the {@link Courier}'s thread ever connects.
 */
public final class Member {
  /** What a member needs of the engine. No method may block. */
  public interface Host {
    void startThread(String name, Runnable task);

    /** Called when the counts or the stored settings may have changed. */
    void heard();

    void degraded(String why);

    /** Called when limits are shared again, and the first time. */
    void recovered();
  }

  private final Timing timing = Timing.current;
  private final Ledger ledger = new Ledger();
  private final Roll roll;
  private final Courier courier;

  /** It begins with what an {@code earlier} member of the same cluster knew last. */
  public Member(ClusterSettings settings, Host host, @Nullable Member earlier) {
    roll = new Roll(timing, ledger, host, earlier == null ? Census.ALONE : earlier.census());
    SharedChanges changes = earlier == null ? SharedChanges.NONE : earlier.changes();
    courier = new Courier(settings, timing, ledger, roll, host, changes);
    host.startThread("sluice-cluster", courier);
  }

  /**
   * Whether the client library is on the class path, in version 6 or later, which added this class.
   */
  public static boolean hasClient() {
    return Member.class.getResource("/redis/clients/jedis/SslOptions.class") != null;
  }

  /** Whether Redis decides. If not, each JVM keeps to its share. */
  public boolean isUp() {
    return ledger.isOpen();
  }

  /** Whether Redis decides, and no other JVM is awaited after an outage. */
  public boolean isWhole() {
    return ledger.isWhole();
  }

  /** The last known counts. */
  public Census census() {
    return roll.census;
  }

  /** The last known changes to the settings. */
  public SharedChanges changes() {
    return courier.changes;
  }

  /** Waits until the first attempt to reach Redis has ended. Loading the client is part of it. */
  public void awaitFirstContact() {
    if (!courier.firstContact.isDone() && !await(courier.firstContact, 3)) {
      courier.firstContact.complete(0L);
    }
  }

  /**
   * Asks for a place, in one round trip. The entry is then held, waiting, or ended if Redis cannot
   * decide.
   *
   * @param since when the statement began to wait, by {@link System#nanoTime}
   * @param onChange must unpark the calling thread
   */
  public Entry ask(Request request, long since, @Nullable Entry replaced, Runnable onChange) {
    Entry entry = ledger.ask(request, since, replaced, onChange);
    long began = System.nanoTime();
    courier.sendNow();
    long left = timing.timeout().toNanos() - (System.nanoTime() - began);
    if (!awaitNanos(() -> entry.state != State.ASKED, left)) {
      courier.giveUp();
    }
    return entry;
  }

  /** Counts a request whatever the limits, in place of {@code held} if given. It does not wait. */
  public Entry hold(Request request, @Nullable Entry held) {
    Entry entry = ledger.hold(request, held);
    courier.bell.ring();
    return entry;
  }

  /** Gives a place back or stops waiting for it. It does not wait. */
  public void end(Entry entry) {
    ledger.end(entry);
    if (entry.contended) {
      courier.bell.ring();
    } else {
      courier.bell.knock();
    }
  }

  /** Has a waiter let past a limit of which no holder has ended for this many nanoseconds. */
  public void rescue(Entry entry, long patience) {
    ledger.rescue(entry, patience);
    courier.bell.ring();
  }

  /** Brings {@link #census} and {@link #changes} up to date, and tells whether it could. */
  public boolean refresh() {
    return isUp() && await(courier.errand(null), 1);
  }

  /**
   * Stores the changes that follow {@code base}.
   *
   * @return their version, 0 if another JVM came first, or -1 if Redis did not answer
   */
  public long store(SharedChanges base, String text) {
    CompletableFuture<Long> version = courier.errand(new SharedChanges(base.version(), text));
    return await(version, 1) ? version.join() : -1;
  }

  /** Ends the threads and the connections, soon. Nothing may be held. */
  public void leave() {
    courier.stop();
  }

  private boolean await(CompletableFuture<Long> result, int timeouts) {
    Thread waiter = Thread.currentThread();
    var unused = result.whenComplete((value, failure) -> LockSupport.unpark(waiter));
    return awaitNanos(result::isDone, timeouts * timing.timeout().toNanos())
        && !result.isCompletedExceptionally();
  }

  /** An interrupt is kept for the caller: it must not fail a statement that need not wait. */
  private boolean awaitNanos(BooleanSupplier done, long nanos) {
    long left = nanos;
    long slice = timing.timeout().toNanos() / 4;
    boolean interrupted = false;
    while (!done.getAsBoolean() && left > 0) {
      interrupted |= Thread.interrupted();
      long start = System.nanoTime();
      LockSupport.parkNanos(this, Math.min(left, slice));
      // A pause of this whole JVM is not held against Redis.
      left -= Math.min(System.nanoTime() - start, slice);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return done.getAsBoolean();
  }
}
