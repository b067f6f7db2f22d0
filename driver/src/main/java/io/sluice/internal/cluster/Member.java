package io.sluice.internal.cluster;

import io.sluice.internal.cluster.PermitEntry.State;
import io.sluice.internal.config.ClusterChanges;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This JVM as one of a cluster, from its start to its {@link #leave}. No caller waits for Redis for
 * longer than the timeout, and only the {@link RedisSyncLoop}'s thread ever connects.
 */
public final class Member {
  /** What a member needs of the engine. No method may block. */
  public interface Host {

    /** Called when the counts or the stored settings may have changed. */
    void heard();

    void degraded(String why);

    /** Called when limits are shared again, and the first time. */
    void recovered();

    /** The reply to an operator's request. This one may block. */
    byte[] answer(String request);
  }

  private final Timing timing;
  private final PermitTable permits = new PermitTable();
  private final MembershipTracker membership;
  private final RedisSyncLoop syncLoop;

  /** It begins with what an {@code earlier} member of the same cluster knew last. */
  public Member(ClusterSettings settings, Timing timing, Host host, @Nullable Member earlier) {
    this.timing = timing;
    membership =
        new MembershipTracker(
            timing, permits, host, earlier == null ? ClusterSnapshot.ALONE : earlier.snapshot());
    ClusterChanges changes = earlier == null ? ClusterChanges.NONE : earlier.changes();
    syncLoop =
        new RedisSyncLoop(
            settings, timing, permits, membership, changes, new Responder(host::answer)::heard);
    Threads.daemon("sluice-cluster", syncLoop).start();
  }

  /** Fails unless the client library is on the class path. Version 6 added the class looked for. */
  public static void requireClient(ConfigSource source) throws ConfigException {
    if (Member.class.getResource("/redis/clients/jedis/SslOptions.class") == null) {
      throw new ConfigException(
          List.of(
              source
                  + ": cluster.redis: needs Jedis 6 or later on the class path; add the dependency"
                  + " redis.clients:jedis:8.0.2"));
    }
  }

  /** Whether Redis decides. If not, each JVM keeps to its share. */
  public boolean isUp() {
    return permits.isOpen();
  }

  /** Whether Redis decides, and no other JVM is awaited after an outage. */
  public boolean isWhole() {
    return permits.isWhole();
  }

  /** The last known counts. */
  public ClusterSnapshot snapshot() {
    return membership.snapshot;
  }

  /** The last known changes to the settings. */
  public ClusterChanges changes() {
    return syncLoop.changes;
  }

  /** Waits until the first attempt to reach Redis has ended. Loading the client is part of it. */
  public void awaitFirstContact() {
    if (!syncLoop.firstContact.isDone() && !await(syncLoop.firstContact, 3)) {
      syncLoop.firstContact.complete(0L);
    }
  }

  /**
   * Asks for a place, in one round trip. The entry is then held, waiting, or ended if Redis cannot
   * decide.
   *
   * @param since when the statement began to wait, by {@link System#nanoTime}
   * @param onChange must unpark the calling thread
   */
  public PermitEntry ask(
      ClusterRequest request, long since, @Nullable PermitEntry replaced, Runnable onChange) {
    PermitEntry entry = permits.ask(request, since, replaced, onChange);
    long began = System.nanoTime();
    syncLoop.sendNow();
    long left = timing.timeout().toNanos() - (System.nanoTime() - began);
    if (!awaitNanos(() -> entry.state != State.ASKED, left)) {
      syncLoop.giveUp();
    }
    return entry;
  }

  /** Counts a request whatever the limits, in place of {@code held} if given. It does not wait. */
  public PermitEntry hold(ClusterRequest request, @Nullable PermitEntry held) {
    PermitEntry entry = permits.hold(request, held);
    syncLoop.flushSignal.signalNow();
    return entry;
  }

  /** Gives a place back or stops waiting for it. It does not wait. */
  public void end(PermitEntry entry) {
    permits.end(entry);
    if (entry.contended) {
      syncLoop.flushSignal.signalNow();
    } else {
      syncLoop.flushSignal.signalSoon();
    }
  }

  /** Has a waiter let past a limit of which no holder has ended for this many nanoseconds. */
  public void bypassStalled(PermitEntry entry, long stallTimeout) {
    permits.bypassStalled(entry, stallTimeout);
    syncLoop.flushSignal.signalNow();
  }

  /** Brings {@link #snapshot} and {@link #changes} up to date, and tells whether it could. */
  public boolean refresh() {
    return isUp() && await(syncLoop.request(null), 1);
  }

  /**
   * Stores the changes that follow {@code base}.
   *
   * @return their version, 0 if another JVM came first, or -1 if Redis did not answer
   */
  public long store(ClusterChanges base, String text) {
    CompletableFuture<Long> version = syncLoop.request(new ClusterChanges(base.version(), text));
    return await(version, 1) ? version.join() : -1;
  }

  /** Puts a request to every JVM. Returns their replies by their names, or null if Redis fails. */
  public @Nullable Map<String, byte[]> askAll(String request) {
    RedisRequests requests = syncLoop.requests();
    try {
      return requests == null ? null : requests.ask(request);
    } catch (RuntimeException e) {
      Log.get().debug("Could not put a request to the cluster", e);
      return null;
    }
  }

  /** Ends the threads and the connections, soon. Nothing may be held. */
  public void leave() {
    syncLoop.stop();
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
