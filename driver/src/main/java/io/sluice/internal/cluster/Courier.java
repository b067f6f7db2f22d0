package io.sluice.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.SharedChanges;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The thread that talks to Redis. Each call carries all the {@link Ledger}'s news since the last,
 * so news arrives in order, and the more there is of it the less each piece costs.
 *
 * <p>Any failure ends the session, and closes the ledger unless a new one begins at once. A session
 * opens it only when as many JVMs have been heard from as there were, or have had the time to join:
 * until then Redis may lack their slots.
 */
final class Courier implements Runnable {
  /** A heartbeat out of turn, after storing {@code changes} if there are any. */
  private record Errand(@Nullable SharedChanges changes, CompletableFuture<Long> result) {}

  final CompletableFuture<Long> firstContact = new CompletableFuture<>();
  volatile Census census;
  volatile SharedChanges changes;
  volatile boolean connected;

  private final ClusterSettings settings;
  private final Timing timing;
  private final Ledger ledger;
  private final Member.Host host;
  private final Semaphore work = new Semaphore(0);
  private final Queue<Errand> errands = new ConcurrentLinkedQueue<>();

  /** The right to use the session. This thread has it, except while it rests. */
  private final ReentrantLock calling = new ReentrantLock();

  private volatile @Nullable Session session;
  private volatile boolean stopped;
  private String jvm = "";
  private long sessions;
  private boolean degraded;

  /** Whether the latest session has opened the ledger. */
  private boolean wasOpen;

  Courier(
      ClusterSettings settings,
      Timing timing,
      Ledger ledger,
      Member.Host host,
      Census census,
      SharedChanges changes) {
    this.settings = settings;
    this.timing = timing;
    this.ledger = ledger;
    this.host = host;
    this.census = census;
    this.changes = changes;
  }

  void wake() {
    if (work.availablePermits() == 0) {
      work.release();
    }
  }

  /**
   * Sends the news on the calling thread if the connection is idle, since handing over to this one
   * and back takes as long as a round trip. An interrupt would close a virtual thread's socket.
   */
  void sendNow() {
    if (Thread.currentThread().isInterrupted() || !calling.tryLock()) {
      wake();
      return;
    }
    Session current = session;
    try {
      if (current != null) {
        current.sendNews();
      }
    } catch (RuntimeException e) {
      requireNonNull(current).fail(describe(e));
    } finally {
      calling.unlock();
    }
  }

  void stop() {
    stopped = true;
    wake();
  }

  /** Called by a statement that has waited too long for an answer. */
  void giveUp() {
    Session current = session;
    if (current != null) {
      current.fail("it did not answer within " + timing.timeout().toMillis() + " ms");
    }
    ledger.close();
  }

  CompletableFuture<Long> errand(@Nullable SharedChanges toStore) {
    Errand errand = new Errand(toStore, new CompletableFuture<>());
    errands.add(errand);
    wake();
    return errand.result;
  }

  @Override
  public void run() {
    jvm = UUID.randomUUID().toString();
    // The end of a program's last statement must reach Redis, or its slot stays taken for a lease.
    Thread flush = new Thread(null, this::flush, "sluice-cluster-exit", 0, false);
    try {
      Runtime.getRuntime().addShutdownHook(flush);
    } catch (IllegalStateException exiting) {
      // Statements may still come, and are served.
    }
    while (!stopped) {
      long began = System.nanoTime();
      String why = serve();
      failErrands();
      long next = began + timing.beat().toNanos();
      if (why != null && !(wasOpen && ledger.isOpen() && next - System.nanoTime() < 0)) {
        degrade(why);
      }
      firstContact.complete(0L);
      while (!stopped && next - System.nanoTime() > 0) {
        failErrands();
        rest(next - System.nanoTime());
      }
    }
    ledger.close();
    try {
      Runtime.getRuntime().removeShutdownHook(flush);
    } catch (IllegalStateException exiting) {
      // The hook finds no session.
    }
  }

  private void flush() {
    if (connected) {
      errand(null)
          .completeOnTimeout(0L, timing.timeout().toNanos(), TimeUnit.NANOSECONDS)
          .exceptionally(failure -> 0L)
          .join();
    }
  }

  /** Returns why the session failed, or null if it was stopped. */
  private @Nullable String serve() {
    wasOpen = false;
    Session current = null;
    calling.lock();
    try (Redis redis = new Redis(settings, timing, jvm)) {
      current = new Session(redis);
      session = current;
      host.startThread("sluice-cluster-listener", current::listen);
      current.run();
      return null;
    } catch (RuntimeException | Error e) {
      return current == null || current.failure.get() == null ? describe(e) : current.failure.get();
    } finally {
      connected = false;
      session = null;
      calling.unlock();
    }
  }

  private void degrade(String why) {
    ledger.close();
    if (!degraded) {
      degraded = true;
      host.degraded(why);
    }
  }

  private String describe(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    String cause = Objects.toString(failure.getCause(), "");
    return settings.redis().hideIn(message.contains(cause) ? message : message + " " + cause);
  }

  private void failErrands() {
    for (Errand errand = errands.poll(); errand != null; errand = errands.poll()) {
      errand.result.cancel(false);
    }
  }

  private void rest(long nanos) {
    try {
      if (work.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
        work.drainPermits();
      }
    } catch (InterruptedException ignored) {
      // Only stop ends this thread.
    }
  }

  private final class Session {
    final AtomicReference<@Nullable String> failure = new AtomicReference<>();
    private final Redis redis;
    private final long number = ++sessions;
    private final List<String> identity =
        List.of(jvm, Long.toString(number), Long.toString(timing.lease().toNanos() / 1000));
    private final long began = System.nanoTime();
    private volatile long renewed = began;
    private volatile boolean beatWanted;

    /** When the lease that it joined with ends, by Redis's clock. Later renewals end later. */
    private String firstLease = "";

    Session(Redis redis) {
      this.redis = redis;
    }

    void run() {
      beat("join");
      connected = true;
      firstContact.complete(0L);
      while (!stopped) {
        // The others may share again already, so it must not keep to its share for a whole beat.
        long pace = timing.beat().toNanos() / (wasOpen ? 1 : 10);
        long untilBeat = renewed + pace - System.nanoTime();
        Errand errand = errands.peek();
        if (errand != null) {
          long version = errand.changes == null ? 0 : store(errand.changes);
          beat("beat");
          errands.remove().result.complete(version);
        } else if (untilBeat <= 0 || beatWanted || failure.get() != null) {
          beat("beat");
        } else if (!sendNews()) {
          calling.unlock();
          try {
            rest(untilBeat);
          } finally {
            calling.lock();
          }
        }
      }
      call("leave", List.of());
    }

    /** Returns false if there is none. */
    boolean sendNews() {
      List<String> news = ledger.drain();
      if (!news.isEmpty()) {
        call("work", news);
      }
      return !news.isEmpty();
    }

    void fail(String why) {
      if (failure.compareAndSet(null, why)) {
        wake();
      }
    }

    void listen() {
      try {
        redis.listen(
            message -> {
              if (!message.isEmpty() && isCurrent()) {
                String[] grant = message.split("/", 2);
                ledger.answer(Long.parseLong(grant[0]), Long.parseLong(grant[1]), 0, 0);
              }
            },
            () -> {
              beatWanted = true;
              wake();
            });
      } catch (RuntimeException e) {
        fail(describe(e));
      }
    }

    /** A grant that lay unread through a long pause may have gone to another since. */
    private boolean isCurrent() {
      if (System.nanoTime() - renewed >= timing.lease().toNanos()) {
        fail("this JVM stood still for longer than its lease");
      }
      return failure.get() == null;
    }

    private List<?> call(String mode, List<String> news, String... more) {
      List<String> header = new ArrayList<>(identity);
      header.add(mode);
      Collections.addAll(header, more);
      List<?> reply = isCurrent() ? redis.admit(header, news) : null;
      if (reply == null || !isCurrent()) {
        throw new IllegalStateException("it no longer knows this JVM's slots");
      }
      List<?> answers = (List<?>) reply.get(0);
      for (int i = 0; i < answers.size(); i += 3) {
        int lacking = ((Long) answers.get(i + 1)).intValue();
        ledger.answer(number, (Long) answers.get(i), lacking, (Long) answers.get(i + 2));
      }
      return reply;
    }

    private void beat(String mode) {
      beatWanted = false;
      long sent = System.nanoTime();
      List<String> news = mode.equals("join") ? ledger.restate(number) : ledger.drain();
      List<?> reply = call(mode, news, Long.toString(changes.version()), firstLease);
      renewed = sent;
      firstLease = Redis.text(reply.get(5));
      long version = Long.parseLong(Redis.text(reply.get(3)));
      if (version > changes.version()) {
        changes = new SharedChanges(version, Redis.text(reply.get(4)));
      } else if (version < changes.version()) {
        redis.store(version, changes.version(), changes.text());
      }
      int jvms = ((Long) reply.get(1)).intValue();
      // After an outage, an older lease says nothing of what its JVM has started meanwhile.
      int present = ledger.isOpen() ? jvms : ((Long) reply.get(6)).intValue();
      if (!wasOpen && !hasRegrouped(present)) {
        degrade("waiting for the other JVMs to join again");
        host.heard();
        return;
      }
      census = new Census(jvms, counts((List<?>) reply.get(2)));
      if (!wasOpen || !ledger.isOpen()) {
        wasOpen = true;
        degraded = false;
        ledger.open();
        host.recovered();
      }
      host.heard();
    }

    private boolean hasRegrouped(int jvms) {
      boolean newcomer = sessions == 1 && !degraded;
      return newcomer
          || (!census.equals(Census.ALONE) && jvms >= census.jvms())
          || System.nanoTime() - began >= timing.regroup().toNanos();
    }

    private long store(SharedChanges next) {
      return redis.store(next.version(), 0, next.text());
    }
  }

  private static Map<String, Long> counts(List<?> fields) {
    Map<String, Long> counts = new HashMap<>();
    for (int i = 0; i < fields.size(); i += 2) {
      counts.put(Redis.text(fields.get(i)), Long.parseLong(Redis.text(fields.get(i + 1))));
    }
    return counts;
  }
}
