package io.sluice.internal.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.routing.Autopilot;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Router;
import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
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
 * <p>Statements read {@link #router} without a lock. Putting settings in force, the timer's ticks
 * and the coming and going of connection sources take {@link #lock}, under which nothing blocks and
 * no code but Sluice's runs. An engine is known to the timer only while it has a connection source,
 * so an application that has closed its connections leaves no thread behind.
 */
public final class Engine {
  final Scheduler scheduler = new Scheduler(System::nanoTime);
  final Set<ConnectionSource> connectionSources = ConcurrentHashMap.newKeySet();

  /** Null outside a cluster. */
  final @Nullable ClusterCoordinator cluster;

  private final ReentrantLock lock = new ReentrantLock();

  private final ConfigSource source;
  private final Monitor monitor;
  private final SettingsReloader reloader;

  /** A database lasts for as long as a connection source, or {@link Engines#keep}, holds it. */
  private final Map<String, Database> databases =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().<String, Database>build().asMap();

  private volatile Router router;
  private long shortestTimedRun;

  Engine(ConfigSource source) throws ConfigException {
    SettingsStore store = new SettingsStore(source, new Abilities());
    this.source = source;
    this.router = new Router(store.current(), null);
    this.monitor = new Monitor(this, source.toString());
    this.reloader = new SettingsReloader(source, store, monitor, this::enforce);
    ClusterSettings redis = store.current().cluster();
    this.cluster = redis == null ? null : new ClusterCoordinator(this, redis, source);
    if (cluster != null) {
      store.shareWith(cluster);
    }
    enforce(store.current());
  }

  public Router router() {
    return router;
  }

  public @Nullable ClusterCoordinator cluster() {
    return cluster;
  }

  public Monitor monitor() {
    return monitor;
  }

  /** Makes a change, which is in force on return. If it throws, nothing has changed. */
  public ChangeResult change(SettingsReloader.Change change) throws ConfigException, SQLException {
    ChangeResult saved =
        reloader.change(
            cluster == null ? change : store -> cluster.change(change, store), isActive());
    if (saved.warning() != null) {
      Engines.keepForGood(this);
    }
    return saved;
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
    if (!isActive()) {
      reloader.catchUp();
    }
    lock.lock();
    try {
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
    for (ResourceQueue queue : router.queues()) {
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

  /** Whether it has a connection source, and so is ticked and maintained. */
  boolean isActive() {
    return !connectionSources.isEmpty();
  }

  void activate(ConnectionSource connections) {
    if (!isActive()) {
      reloader.catchUp();
    }
    connections.refresh();
    lock.lock();
    try {
      if (!isActive()) {
        if (cluster != null) {
          cluster.join();
        }
        Housekeeper.watch(this);
      }
      connectionSources.add(connections);
      connections.resize();
      connections.active = true;
    } finally {
      lock.unlock();
    }
  }

  /** Stops ticking a source, unless it has a connection again. */
  void retire(ConnectionSource connections) {
    lock.lock();
    try {
      if (!connections.deactivate() || !connectionSources.remove(connections)) {
        return;
      }
      Engines.keep(connections.database);
      if (!isActive()) {
        Housekeeper.forget(this);
        if (cluster != null) {
          cluster.member().leave();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Applies the time limits that are due by {@code now}. It never blocks.
   *
   * @return the nanoseconds until the next can be due, also for a statement not yet started
   */
  public long tick(long now) {
    lock.lock();
    try {
      followClusterCounts();
      for (Database database : databases.values()) {
        database.workers.tick(now);
      }
      long next = shortestTimedRun;
      for (ConnectionSource connections : connectionSources) {
        next = Math.min(next, connections.tick(now));
      }
      return next;
    } finally {
      lock.unlock();
    }
  }

  /** Asks the pools, reads the settings file, logs and tells the listeners. Any of it may block. */
  public void maintain(long now) {
    boolean used = false;
    for (ConnectionSource connections : connectionSources) {
      used |= connections.maintain(now);
    }
    reloader.poll(used);
    monitor.report(now);
  }

  /** Takes up the settings and the counts that were last heard from the cluster. */
  void followCluster() {
    reloader.followCluster();
    lock.lock();
    try {
      followClusterCounts();
    } finally {
      lock.unlock();
    }
  }

  private void followClusterCounts() {
    if (cluster != null && isActive()) {
      cluster.tick(databases.values());
    }
  }

  /** Sizes the limits before statements can reach them: a new queue's start with no bound. */
  private void enforce(Settings settings) {
    lock.lock();
    try {
      Router next = new Router(settings, router);
      monitor.apply(next);
      next.apply(scheduler);
      for (Database database : databases.values()) {
        database.apply(settings);
      }
      router = next;
      for (ConnectionSource connections : connectionSources) {
        connections.resize();
      }
      followClusterCounts();
      shortestTimedRun = shortestTimedRun(settings);
    } finally {
      lock.unlock();
    }
    // What a waiter is charged, and even its queue, may have changed. So may a time limit.
    for (Execution execution : executions()) {
      execution.wake();
    }
    Housekeeper.wake();
  }

  private static long shortestTimedRun(Settings settings) {
    long shortest = settings.workers() == null ? Settings.NONE : settings.largeQueryThreshold();
    if (settings.autopilot()) {
      shortest = Math.min(shortest, Autopilot.TICK_NANOS);
    }
    for (QueueSettings queue : settings.queues().values()) {
      shortest = Math.min(shortest, queue.statementTimeout());
    }
    return shortest;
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
