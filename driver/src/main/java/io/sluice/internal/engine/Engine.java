package io.sluice.internal.engine;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Saved;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.config.Share;
import io.sluice.internal.routing.Autopilot;
import io.sluice.internal.routing.Destination;
import io.sluice.internal.routing.Router;
import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One set of queues, and everything that uses it.
 *
 * <p>Statements read {@link #router} without a lock. Changes of the settings, the timer's ticks and
 * the coming and going of connection sources take {@link #lock}. An engine is known to the timer
 * only while it has a connection source, so an application that has closed its connections leaves
 * no thread behind.
 */
public final class Engine {
  /** Looks at the settings in force, and makes one change to them. */
  public interface Change {
    Saved applyTo(SettingsStore store) throws ConfigException, SQLException;
  }

  private static final long POLL_NANOS = 500_000_000;

  final Scheduler scheduler = new Scheduler(System::nanoTime);
  final Set<ConnectionSource> connectionSources = ConcurrentHashMap.newKeySet();

  /** Null outside a cluster. */
  final @Nullable Sharing sharing;

  private final ReentrantLock lock = new ReentrantLock();

  /** Held for a whole {@link #change}, which may wait for a file. Taken before {@link #lock}. */
  private final ReentrantLock changing = new ReentrantLock();

  private final ConfigSource source;
  private final SettingsStore store;
  private final Monitor monitor;
  private final Map<String, Database> databases = new ConcurrentHashMap<>();
  private final Set<String> idlePriorities = new HashSet<>();
  private volatile Router router;
  private long lastPoll = System.nanoTime();
  private long shortestTimedRun;
  private boolean prioritiesChecked;

  /** Held back while nothing uses the engine: an application that has stopped may tidy up. */
  private @Nullable String badEdit;

  Engine(ConfigSource source) throws ConfigException {
    this.source = source;
    this.store = new SettingsStore(source, new Abilities());
    this.router = new Router(store.current(), null);
    this.monitor = new Monitor(this, source.toString());
    ClusterSettings cluster = store.current().cluster();
    this.sharing = cluster == null ? null : new Sharing(this, cluster, source);
    if (sharing != null) {
      store.shareWith(sharing);
    }
    enforce(router, List.of());
  }

  public Router router() {
    return router;
  }

  public @Nullable Sharing sharing() {
    return sharing;
  }

  public Monitor monitor() {
    return monitor;
  }

  /** Makes a change, which is in force on return. If it throws, nothing has changed. */
  public Saved change(Change change) throws ConfigException, SQLException {
    changing.lock();
    try {
      refresh();
      Saved saved = sharing == null ? change.applyTo(store) : sharing.change(change, store);
      refresh();
      return saved;
    } finally {
      changing.unlock();
    }
  }

  /** How SQL is read that comes with no connection: as for one of the databases, if any. */
  public Lexicon lexicon() {
    Iterator<Database> any = databases.values().iterator();
    return any.hasNext() ? any.next().dialect.lexicon() : Lexicon.GENERIC;
  }

  /** Forgets what is known of every shape. */
  public void forgetShapes() {
    for (Database database : databases.values()) {
      database.shapes.clear();
    }
  }

  /** The database behind a connection. {@code key} is the same for each of its URLs. */
  Database database(String key, Connection real) throws SQLException {
    Database known = databases.get(key);
    if (known != null) {
      return known;
    }
    Database created = new Database(this, key, Database.dialect(router.settings(), real));
    lock.lock();
    try {
      if (connectionSources.isEmpty()) {
        catchUp();
      }
      List<String> problems = created.problemsWith(router.settings(), source);
      if (!problems.isEmpty()) {
        throw Errors.badConfiguration(String.join("\n", problems));
      }
      created.workers.apply(router.settings());
      known = databases.putIfAbsent(key, created);
      return known == null ? created : known;
    } finally {
      lock.unlock();
    }
  }

  /** Every statement that waits, runs or streams now. */
  public List<Execution> executions() {
    List<Execution> all = new ArrayList<>();
    for (ConnectionSource connections : connectionSources) {
      for (Session session : connections.sessions) {
        all.addAll(session.executions());
      }
    }
    return all;
  }

  /** Whether a connection or a pool has used it lately. */
  public boolean isInUse() {
    return connectionSources.stream().anyMatch(source -> !source.isOver());
  }

  /** The callers that wait in Sluice for a pooled connection. */
  public int pendingCheckouts() {
    return connectionSources.stream().mapToInt(ConnectionSource::pending).sum();
  }

  /** Every limit but the tenants'. */
  public List<Limit> limits() {
    List<Limit> all = new ArrayList<>();
    for (Destination queue : router.queues()) {
      all.addAll(queue.limits().all());
    }
    for (Database database : databases.values()) {
      all.addAll(database.workers.all());
    }
    for (ConnectionSource connections : connectionSources) {
      if (connections.poolLimit != null) {
        all.add(connections.poolLimit);
      }
    }
    return all;
  }

  void activate(ConnectionSource connections) {
    lock.lock();
    try {
      if (connectionSources.isEmpty()) {
        catchUp();
        if (sharing != null) {
          sharing.join();
        }
        Timer.watch(this);
      }
      connectionSources.add(connections);
      connections.active = true;
      connections.resize();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Does all that is due by {@code now}.
   *
   * @return the nanoseconds until the next thing can be due, also for a statement not yet started
   */
  public long tick(long now) {
    lock.lock();
    try {
      if (now - lastPoll >= POLL_NANOS) {
        poll();
        if (wasUsed()) {
          reportBadEdit();
        }
        warnOfIdlePriorities();
      }
      followCluster();
      long next = Math.min(shortestTimedRun, Math.max(0, lastPoll + POLL_NANOS - now));
      for (Database database : databases.values()) {
        database.workers.tick(now);
      }
      for (Iterator<ConnectionSource> each = connectionSources.iterator(); each.hasNext(); ) {
        ConnectionSource connections = each.next();
        next = Math.min(next, connections.tick(now));
        if (connections.retire(now)) {
          each.remove();
        }
      }
      monitor.tick(now, !connectionSources.isEmpty());
      if (connectionSources.isEmpty()) {
        Timer.forget(this);
        if (sharing != null) {
          sharing.member().leave();
        }
      }
      return next;
    } finally {
      lock.unlock();
    }
  }

  /** Takes up the settings and the counts that were last heard from the cluster, if any. */
  void followCluster() {
    if (sharing == null) {
      return;
    }
    lock.lock();
    try {
      try {
        store.followCluster();
      } catch (ConfigException e) {
        monitor.reloadFailed(String.valueOf(e.getMessage()));
      }
      adopt();
      sharing.tick(databases.values());
    } finally {
      lock.unlock();
    }
  }

  /** Reads what was edited while nobody polled. The store applies only what it has seen twice. */
  private void catchUp() {
    if (System.nanoTime() - lastPoll >= POLL_NANOS || badEdit != null) {
      poll();
      poll();
    }
    reportBadEdit();
  }

  private boolean wasUsed() {
    boolean used = false;
    for (ConnectionSource connections : connectionSources) {
      used |= connections.wasUsed();
    }
    return used;
  }

  private void reportBadEdit() {
    String problems = badEdit;
    if (problems != null && store.isRefusing()) {
      badEdit = null;
      monitor.reloadFailed(problems);
    }
  }

  private void refresh() {
    lock.lock();
    try {
      if (connectionSources.isEmpty()) {
        catchUp();
      }
      adopt();
    } finally {
      lock.unlock();
    }
    Timer.wake(); // A time limit may have become shorter.
  }

  private void poll() {
    lastPoll = System.nanoTime();
    try {
      if (store.poll()) {
        badEdit = null;
        adopt();
      }
    } catch (ConfigException e) {
      badEdit = String.valueOf(e.getMessage());
    }
  }

  /** Puts the store's settings in force. */
  @SuppressWarnings("ReferenceEquality") // The store makes a new object for each change.
  private void adopt() {
    Settings before = router.settings();
    Settings settings = store.current();
    if (settings == before) {
      return;
    }
    enforce(new Router(settings, router), before.warnings());
    // What a waiter is charged, and even its queue, may have changed.
    for (Execution execution : executions()) {
      execution.wake();
    }
    Log.get().info("Applied the settings of {}", source);
  }

  /** Sizes the limits before statements can reach them: a new queue's start with no bound. */
  private void enforce(Router next, List<String> logged) {
    Settings settings = next.settings();
    monitor.apply(next);
    next.apply(scheduler);
    for (Database database : databases.values()) {
      database.apply(settings);
    }
    router = next;
    for (ConnectionSource connections : connectionSources) {
      connections.resize();
    }
    shortestTimedRun = settings.workers() == null ? Settings.NONE : settings.largeQueryThreshold();
    if (settings.autopilot()) {
      shortestTimedRun = Math.min(shortestTimedRun, Autopilot.TICK_NANOS);
    }
    for (QueueSettings queue : settings.queues().values()) {
      shortestTimedRun = Math.min(shortestTimedRun, queue.statementTimeout());
    }
    Set<String> known = new HashSet<>(logged);
    for (String warning : settings.warnings()) {
      if (known.add(warning)) {
        Log.get().warn("{}", warning);
      }
    }
    prioritiesChecked = false;
  }

  private void warnOfIdlePriorities() {
    if (prioritiesChecked || router.settings().workers() != null) {
      return;
    }
    prioritiesChecked = true;
    for (ConnectionSource connections : connectionSources) {
      if (connections.poolLimit != null) {
        return;
      }
    }
    for (QueueSettings queue : router.settings().queues().values()) {
      if (queue.share() != Share.MEDIUM && idlePriorities.add(queue.name())) {
        Log.get()
            .warn(
                "{}: queue.{}.priority shares out workers and pooled connections, so it has no"
                    + " effect without database.cpus or a SluiceDataSource",
                source,
                queue.name());
      }
    }
  }

  /** Keeps the store from taking settings that one of the databases cannot follow. */
  private final class Abilities implements SettingsStore.Check {
    @Override
    public List<String> problemsWith(Settings settings) {
      List<String> problems = new ArrayList<>();
      for (Database database : databases.values()) {
        problems.addAll(database.problemsWith(settings, source));
      }
      if (!ClusterSettings.isSameCluster(settings.cluster(), router.settings().cluster())) {
        problems.add(source + ": cluster.redis and cluster.name change only with a restart");
      }
      return problems;
    }
  }
}
