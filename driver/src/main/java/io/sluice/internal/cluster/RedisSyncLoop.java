package io.sluice.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.config.ClusterChanges;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.runtime.Threads;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The thread that keeps a {@link RedisSession} going, and begins another when one fails. A failure
 * closes the permit table, unless the next session begins at once.
 */
final class RedisSyncLoop implements Runnable {
  /** A heartbeat out of turn, after storing {@code changes} if there are any. */
  private record Heartbeat(@Nullable ClusterChanges changes, CompletableFuture<Long> result) {}

  final FlushSignal flushSignal = new FlushSignal();
  final CompletableFuture<Long> firstContact = new CompletableFuture<>();
  volatile ClusterChanges changes;

  private final ClusterSettings settings;
  private final Timing timing;
  private final PermitTable permits;
  private final MembershipTracker membership;

  private final BiConsumer<RedisRequests, String> onRequest;
  private final Queue<Heartbeat> requested = new ConcurrentLinkedQueue<>();

  /** The right to use the session. This thread has it, except while it rests. */
  private final ReentrantLock calling = new ReentrantLock();

  private volatile @Nullable RedisSession session;
  private volatile boolean stopped;
  private List<InetSocketAddress> nodes = List.of();

  RedisSyncLoop(
      ClusterSettings settings,
      Timing timing,
      PermitTable permits,
      MembershipTracker membership,
      ClusterChanges changes,
      BiConsumer<RedisRequests, String> onRequest) {
    this.onRequest = onRequest;
    this.settings = settings;
    this.timing = timing;
    this.permits = permits;
    this.membership = membership;

    this.changes = changes;
  }

  /**
   * Sends the updates on the caller's thread if the connection is idle, since passing them to the
   * sync thread and back takes as long as a round trip. An interrupted caller does pass them on,
   * since I/O would close a virtual thread's socket.
   */
  void sendNow() {
    if (Thread.currentThread().isInterrupted()
        || calling.hasQueuedThreads()
        || !calling.tryLock()) {
      flushSignal.signalNow();
      return;
    }
    RedisSession current = session;
    try {
      if (current != null) {
        current.sendUpdates();
      }
    } catch (RuntimeException e) {
      requireNonNull(current).fail(e);
    } finally {
      calling.unlock();
    }
  }

  /** Null between sessions. */
  @Nullable RedisRequests requests() {
    RedisSession current = session;
    return current == null ? null : current.requests();
  }

  void stop() {
    stopped = true;
    flushSignal.signalNow();
  }

  /** Called by a statement that has waited too long for an answer. */
  void giveUp() {
    RedisSession current = session;
    if (current != null) {
      current.fail(
          new IllegalStateException(
              "it did not answer within " + timing.timeout().toMillis() + " ms"));
    }
    permits.close();
  }

  CompletableFuture<Long> request(@Nullable ClusterChanges toStore) {
    Heartbeat request = new Heartbeat(toStore, new CompletableFuture<>());
    requested.add(request);
    flushSignal.signalNow();
    return request.result;
  }

  @Override
  public void run() {
    // The end of a program's last statement must reach Redis, or its slot stays taken for a lease.
    Thread flush = new Thread(null, this::flush, "sluice-cluster-exit", 0, false);
    try {
      Runtime.getRuntime().addShutdownHook(flush);
    } catch (IllegalStateException exiting) {
      // Statements may still come, and are served.
    }
    String jvm = UUID.randomUUID().toString();
    long lastRetry = System.nanoTime() - timing.beat().toNanos();
    for (long number = 1; !stopped; number++) {
      long next = System.nanoTime() + timing.beat().toNanos();
      try {
        serve(jvm, number);
      } catch (RuntimeException | Error e) {
        // A session that fails at once every time would otherwise be begun again without a pause.
        boolean mayRetry = System.nanoTime() - lastRetry > timing.beat().toNanos();
        if (mayRetry && !membership.isRegrouping() && permits.isOpen()) {
          lastRetry = System.nanoTime();
          next = lastRetry;
        } else {
          membership.lost(describe(e));
        }
      }
      firstContact.complete(0L);
      failRequests();
      while (!stopped && next - System.nanoTime() > 0) {
        flushSignal.rest(next - System.nanoTime());
        failRequests();
      }
    }
    permits.close();
    try {
      Runtime.getRuntime().removeShutdownHook(flush);
    } catch (IllegalStateException exiting) {
      // The hook finds the permit table closed.
    }
  }

  private void flush() {
    if (permits.isOpen()) {
      request(null)
          .completeOnTimeout(0L, timing.timeout().toNanos(), TimeUnit.NANOSECONDS)
          .exceptionally(failure -> 0L)
          .join();
    }
  }

  /** Returns once it is stopped, and throws if the session fails before that. */
  private void serve(String jvm, long number) {
    membership.begin();
    calling.lock();
    try (Redis redis = Redis.connect(settings, timing, jvm, nodes)) {
      nodes = redis.nodes;
      RedisSession current = new RedisSession(redis, permits, flushSignal, timing, jvm, number);
      session = current;
      Threads.daemon(
              "sluice-cluster-listener",
              () -> current.listen(message -> onRequest.accept(current.requests(), message)))
          .start();
      RedisSession.Beat joined = awaitOthers(current, current.join(changes));
      changes = joined.changes();
      membership.joined(joined.snapshot());
      beat(current); // Carries whatever started on this JVM's share while it joined.
      firstContact.complete(0L);
      while (!stopped) {
        step(current);
      }
      current.leave();
    } finally {
      session = null;
      calling.unlock();
    }
  }

  /**
   * If Redis has lost the sessions with no outage, the other JVMs hear of this one's join and state
   * their slots at once. Until they have, those slots would look free.
   */
  private RedisSession.Beat awaitOthers(RedisSession current, RedisSession.Beat joined) {
    RedisSession.Beat latest = joined;
    long deadline = System.nanoTime() + timing.timeout().toNanos() / 2;
    while (permits.isWhole()
        && latest.snapshot().jvms() < membership.snapshot.jvms()
        && deadline - System.nanoTime() > 0) {
      flushSignal.rest(timing.beat().toNanos() / 10);
      latest = current.look(latest.changes());
    }
    return latest;
  }

  private void step(RedisSession current) {
    Heartbeat request = requested.peek();
    if (request != null) {
      long version = request.changes == null ? 0 : current.store(request.changes);
      beat(current);
      requested.remove().result.complete(version);
    } else if (untilBeat(current) <= 0) {
      beat(current);
    } else if (!current.sendUpdates()) {
      rest(current);
    }
  }

  /** Leaves the session to the statements' threads until it is signalled or something is due. */
  private void rest(RedisSession current) {
    calling.unlock();
    try {
      long left;
      do {
        left =
            Math.min(untilBeat(current), permits.untilUpdatesAreAsOldAs(FlushSignal.BATCH_NANOS));
      } while (left > 0 && !flushSignal.rest(left));
    } finally {
      calling.lock();
    }
  }

  /** While the JVMs regroup, a part of each limit may lie idle until the next heartbeat. */
  private long untilBeat(RedisSession current) {
    return current.untilBeat(timing.beat().toNanos() / (membership.isRegrouping() ? 10 : 1));
  }

  private void beat(RedisSession current) {
    RedisSession.Beat beat = current.beat(changes);
    changes = beat.changes();
    membership.heard(beat.snapshot(), beat.renewed());
  }

  private String describe(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    String cause = Objects.toString(failure.getCause(), "");
    return settings.redis().hideIn(message.contains(cause) ? message : message + " " + cause);
  }

  private void failRequests() {
    for (Heartbeat request = requested.poll(); request != null; request = requested.poll()) {
      request.result.cancel(false);
    }
  }
}
