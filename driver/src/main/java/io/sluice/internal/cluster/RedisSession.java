package io.sluice.internal.cluster;

import io.sluice.internal.config.ClusterChanges;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a JVM and Redis's script say to each other, from a join to the first failure. Each call
 * carries all the {@link PermitTable}'s updates since the last, so they arrive in order, and the
 * more there are the less each costs. One thread at a time may call, beside the one that listens.
 */
final class RedisSession {
  /**
   * The answer to a heartbeat.
   *
   * @param renewed how many JVMs have had a heartbeat since this one joined
   * @param changes the later of those that Redis and the caller had
   */
  record Beat(ClusterSnapshot snapshot, int renewed, ClusterChanges changes) {}

  private final Redis redis;
  private final PermitTable permits;
  private final FlushSignal flushSignal;
  private final long number;
  private final long lease;
  private final List<String> identity;
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private volatile long renewed = System.nanoTime();
  private volatile boolean beatWanted;

  /** When a lease taken as it joined would end, by Redis's clock. Later renewals end later. */
  private String firstLease = "";

  RedisSession(
      Redis redis,
      PermitTable permits,
      FlushSignal flushSignal,
      Timing timing,
      String jvm,
      long number) {
    this.redis = redis;
    this.permits = permits;
    this.flushSignal = flushSignal;
    this.number = number;
    this.lease = timing.lease().toNanos();
    this.identity = List.of(jvm, Long.toString(number), Long.toString(lease / 1000));
  }

  /** States all that is held. The others count this JVM as back from its next heartbeat. */
  Beat join(ClusterChanges known) {
    return renew("join", permits.restate(number), known);
  }

  Beat beat(ClusterChanges known) {
    return renew("beat", permits.drain(), known);
  }

  /** A heartbeat that carries no updates, and so starts nothing. */
  Beat look(ClusterChanges known) {
    return renew("beat", List.of(), known);
  }

  /**
   * The nanoseconds until a heartbeat is due, at this interval or because something has happened.
   */
  long untilBeat(long interval) {
    return beatWanted || failure.get() != null ? 0 : renewed + interval - System.nanoTime();
  }

  /** Returns false if there is none. */
  boolean sendUpdates() {
    List<String> pendingUpdates = permits.drain();
    if (!pendingUpdates.isEmpty()) {
      call("work", pendingUpdates);
    }
    return !pendingUpdates.isEmpty();
  }

  /** Returns the new version, or 0 if Redis has another than that of {@code next}. */
  long store(ClusterChanges next) {
    return redis.store(next.version(), 0, next.text());
  }

  RedisRequests requests() {
    return redis.requests;
  }

  void leave() {
    call("leave", List.of());
  }

  /** Makes every later call throw the first such cause. Any thread may call this. */
  void fail(RuntimeException cause) {
    if (failure.compareAndSet(null, cause)) {
      flushSignal.signalNow();
    }
  }

  /** Takes in messages until the connection ends. */
  void listen(Consumer<String> request) {
    try {
      redis.listen(
          message -> {
            if (!message.isEmpty()) {
              checkCurrent();
              String[] grant = message.split("/", 2);
              permits.answer(Long.parseLong(grant[0]), Long.parseLong(grant[1]), 0, 0);
            }
          },
          () -> {
            beatWanted = true;
            flushSignal.signalNow();
          },
          request);
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  /** A grant that lay unread through a long pause may have gone to another since. */
  private void checkCurrent() {
    if (System.nanoTime() - renewed >= lease) {
      fail(new IllegalStateException("this JVM stood still for longer than its lease"));
    }
    RuntimeException cause = failure.get();
    if (cause != null) {
      throw cause;
    }
  }

  private List<?> call(String mode, List<String> pendingUpdates, String... more) {
    List<String> arguments = new ArrayList<>(identity);
    arguments.add(mode);
    Collections.addAll(arguments, more);
    arguments.addAll(pendingUpdates);
    checkCurrent();
    List<?> reply = redis.admit(arguments);
    checkCurrent();
    if (reply == null) {
      throw new IllegalStateException("it no longer knows this JVM's slots");
    }
    List<?> answers = (List<?>) reply.get(0);
    for (int i = 0; i < answers.size(); i += 3) {
      int blockedOn = ((Long) answers.get(i + 1)).intValue();
      permits.answer(number, (Long) answers.get(i), blockedOn, (Long) answers.get(i + 2));
    }
    return reply;
  }

  private Beat renew(String mode, List<String> pendingUpdates, ClusterChanges known) {
    beatWanted = false;
    long sent = System.nanoTime();
    String oldest = Long.toString(permits.oldestWaiter());
    List<?> reply = call(mode, pendingUpdates, Long.toString(known.version()), firstLease, oldest);
    renewed = sent;
    firstLease = Redis.text(reply.get(5));
    long version = Long.parseLong(Redis.text(reply.get(3)));
    if (version < known.version()) {
      redis.store(version, known.version(), known.text());
    }
    return new Beat(
        new ClusterSnapshot(((Long) reply.get(1)).intValue(), counts((List<?>) reply.get(2))),
        ((Long) reply.get(6)).intValue(),
        version > known.version() ? new ClusterChanges(version, Redis.text(reply.get(4))) : known);
  }

  private static Map<String, Long> counts(List<?> fields) {
    Map<String, Long> counts = new HashMap<>();
    for (int i = 0; i < fields.size(); i += 2) {
      counts.put(Redis.text(fields.get(i)), Long.parseLong(Redis.text(fields.get(i + 1))));
    }
    return counts;
  }
}
