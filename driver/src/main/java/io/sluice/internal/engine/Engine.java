package io.sluice.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.api.Statistics;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.cluster.Timing;
import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsChange;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.execution.Execution;
import io.sluice.internal.execution.SessionWatch;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.monitor.LimitUse;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.queueing.AdmissionController;
import io.sluice.internal.queueing.LocalAdmission;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.routing.Router;
import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One set of queues, and the databases and connection sources that use it.
 *
 * <p>An engine is <em>active</em> while it has an active {@link SessionSource}. Only then does the
 * housekeeper know it, and only then is it a member of its cluster. So an application that has
 * closed its connections leaves no thread behind.
 *
 * <p>Putting settings in force, ticks, and the coming and going of sources take {@link #lock}.
 * Nothing blocks under it, and no code but Sluice's runs. Statements never take it.
 */
public final class Engine implements Housekeeper.Task {
  private final ConfigSource source;
  private final JvmServices jvm;
  private final QueueSet queues;
  private final SettingsReloader reloader;

  /** Null outside a cluster. */
  private final @Nullable ClusterCoordinator cluster;

  private final Map<String, Database> databases = Retention.weakValues();

  /** In the order of arrival, so that a run on a simulated clock repeats. */
  private final Set<SessionSource> active = new CopyOnWriteArraySet<>();

  private final List<SettingsStore.Check> checks = new CopyOnWriteArrayList<>();
  private final IneffectiveSettings ineffective;
  private final ReentrantLock lock = new ReentrantLock();

  private volatile Function<String, byte[]> responder = request -> new byte[0];

  /** The shortest time after which a statement or a transaction may need the housekeeper. */
  private volatile long shortestTimedRun;

  /** The latest router of which the waiters and the cached plans have been told. */
  private volatile Router followed;

  Engine(ConfigSource source, JvmServices jvm, Timing timing) throws ConfigException {
    SettingsStore store = new SettingsStore(source, this::problemsWith);
    Settings settings = store.current();
    Scheduler scheduler = new Scheduler(jvm.clock()::nanoTime);
    Monitor monitor = new Monitor(source.toString(), jvm.listeners(), jvm.clock());
    this.source = source;
    this.jvm = jvm;
    this.ineffective = new IneffectiveSettings(source);
    if (settings.cluster() == null) {
      this.cluster = null;
    } else {
      Member.requireClient(source);
      this.cluster =
          new ClusterCoordinator(
              settings.cluster(),
              timing,
              scheduler,
              jvm.clock(),
              this::followCluster,
              this::answer);
      store.shareWith(cluster);
    }
    AdmissionController admission =
        cluster == null ? new LocalAdmission(scheduler) : cluster.admission();
    this.queues =
        new QueueSet(
            settings, jvm.clock(), scheduler, admission, monitor, jvm.housekeeper()::tickBy);
    this.reloader = new SettingsReloader(source, store, monitor, jvm.clock(), this::enforce);
    this.shortestTimedRun = TickInterval.of(settings);
    this.followed = router();
  }

  public Router router() {
    return queues.router();
  }

  public Monitor monitor() {
    return queues.monitor();
  }

  public @Nullable ClusterCoordinator cluster() {
    return cluster;
  }

  QueueSet queues() {
    return queues;
  }

  JvmServices jvm() {
    return jvm;
  }

  /** Makes a change, which is in force on return. If it throws, nothing has changed. */
  public ChangeResult change(SettingsChange change) throws ConfigException, SQLException {
    ChangeResult result =
        reloader.change(
            cluster == null ? change : store -> cluster.change(change, store), isActive());
    if (result.warning() != null) {
      jvm.retention().keepForGood(this); // The change exists nowhere else.
    }
    return result;
  }

  /** How SQL is read that comes with no connection: as for one of the databases, if any. */
  public Lexicon lexicon() {
    return databases.values().stream()
        .findAny()
        .map(any -> any.dialect().lexicon())
        .orElse(Lexicon.GENERIC);
  }

  /** Forgets what is known of every shape. */
  public void forgetShapes() {
    databases.values().forEach(database -> database.state().shapes().clear());
  }

  /** Every statement that waits, runs or streams now. */
  public List<Execution> executions() {
    List<Execution> all = new ArrayList<>();
    for (SessionSource sessions : active) {
      sessions.sessions().forEach(session -> all.addAll(session.executions()));
    }
    return all;
  }

  /** Those, and the checkouts that wait for a queue's limits. */
  public List<Work> work() {
    List<Work> all = new ArrayList<>(executions());
    active.forEach(sessions -> all.addAll(sessions.waitingCheckouts()));
    return all;
  }

  public List<Activity> activity() {
    return work().stream().map(Work::activity).filter(Objects::nonNull).toList();
  }

  /** The same, with the callers that wait for a full pool. */
  public List<Activity> activityAndPoolWaiters() {
    return Stream.concat(
            activity().stream(),
            active.stream().flatMap(sessions -> sessions.connections().poolWaiters()))
        .toList();
  }

  /** The connections that the application holds now. */
  public List<HeldConnection> heldConnections() {
    return active.stream().flatMap(sessions -> sessions.held().stream()).toList();
  }

  public Statistics statistics() {
    updateForecast();
    return monitor().statistics(router(), activity());
  }

  /** Counts what would have become of observed statements by now. */
  public void updateForecast() {
    queues.forecast().catchUp();
  }

  /** Whether a connection or a pool has used it lately. */
  public boolean isInUse() {
    return active.stream().anyMatch(sessions -> !sessions.connections().isClosed());
  }

  /** The callers that wait in Sluice for a pooled connection. */
  public int pendingCheckouts() {
    return active.stream()
        .mapToInt(
            sessions ->
                sessions.connections().pendingCheckouts() + sessions.waitingCheckouts().size())
        .sum();
  }

  /** Every limit that is empty while nothing runs, but the tenants'. */
  public List<Limit> limits() {
    List<Limit> all = new ArrayList<>();
    router().queues().forEach(queue -> all.addAll(queue.limits().all()));
    workers().forEach(workers -> all.addAll(workers.all()));
    pools().forEach(pool -> all.addAll(List.of(pool.limit(), pool.slowQueues())));
    all.removeIf(limit -> limit.reach() == Limit.Reach.BUDGET);
    return all;
  }

  /** The size of the largest pool below, or {@link Limit#NONE} if none has a known size. */
  public long poolSize() {
    return pools().stream()
        .mapToLong(pool -> pool.limit().configuredCapacity())
        .filter(size -> size != Limit.NONE)
        .max()
        .orElse(Limit.NONE);
  }

  /** The limits that have a capacity now. */
  public List<LimitUse> limitsInUse() {
    List<LimitUse> all = new ArrayList<>(sharedLimitsInUse());
    router().queues().forEach(queue -> all.addAll(LimitUse.of(queue)));
    return all;
  }

  /** Those of them that all queues share. Several pools' or databases' are summed by name. */
  public List<LimitUse> sharedLimitsInUse() {
    List<Limit> shared = new ArrayList<>();
    pools().forEach(pool -> shared.add(pool.limit()));
    if (router().settings().hasSlowQueue(poolSize())) {
      pools().forEach(pool -> shared.add(pool.slowQueues()));
    }
    workers().forEach(workers -> shared.addAll(workers.ofDatabase()));
    return LimitUse.ofShared(shared, autopilots());
  }

  public long nanoTime() {
    return jvm.clock().nanoTime();
  }

  /** One for each database, and none while autopilot is off. */
  public List<Autopilot.Status> autopilots() {
    return router().settings().autopilot()
        ? workers().stream().map(one -> one.autopilot.status(jvm.clock().nanoTime())).toList()
        : List.of();
  }

  private List<WorkerLimits> workers() {
    return databases.values().stream().map(database -> database.state().workers()).toList();
  }

  private List<PoolView> pools() {
    return active.stream()
        .map(sessions -> sessions.connections().pool())
        .filter(Objects::nonNull)
        .toList();
  }

  /** The database behind a connection. {@code key} is the same for each of its URLs. */
  Database database(String key, Connection real) throws SQLException {
    Database known = databases.get(key);
    if (known != null) {
      return known;
    }
    catchUpIfIdle();
    Database created = new Database(this, key, real);
    lock.lock();
    try {
      List<String> problems = Database.problemsWith(created.dialect(), router().settings(), source);
      if (!problems.isEmpty()) {
        throw Errors.badConfiguration(String.join("\n", problems));
      }
      created.state().workers().apply(router().settings());
      known = databases.putIfAbsent(key, created);
      return known == null ? created : known;
    } finally {
      lock.unlock();
    }
  }

  /** Has each later edit and change pass a further check, until the result is run. */
  public Runnable addCheck(SettingsStore.Check check) {
    checks.add(check);
    return () -> checks.remove(check);
  }

  /** Keeps the store from taking settings that a database or the application cannot follow. */
  private List<String> problemsWith(Settings settings) {
    List<String> problems = new ArrayList<>();
    databases
        .values()
        .forEach(
            database ->
                problems.addAll(Database.problemsWith(database.dialect(), settings, source)));
    checks.forEach(check -> problems.addAll(check.problemsWith(settings)));
    if (!ClusterSettings.isSameCluster(settings.cluster(), router().settings().cluster())) {
      problems.add(source + ": cluster.redis and cluster.name change only with a restart");
    }
    return problems;
  }

  public boolean isActive() {
    return !active.isEmpty();
  }

  private void catchUpIfIdle() {
    if (!isActive()) {
      reloader.catchUp();
      queues.lapseRules();
    }
  }

  void activate(SessionSource sessions) {
    catchUpIfIdle();
    sessions.connections().refresh(jvm.clock().nanoTime());
    lock.lock();
    try {
      if (!isActive()) {
        if (cluster != null) {
          cluster.join();
        }
        jvm.housekeeper().add(this);
      }
      active.add(sessions);
      sessions.activated();
    } finally {
      lock.unlock();
    }
  }

  void awaitCluster() {
    if (cluster != null) {
      cluster.awaitFirstContact();
    }
  }

  /** Stops looking after a source, unless it has a session again. */
  void retire(SessionSource sessions) {
    lock.lock();
    try {
      if (!sessions.deactivate() || !active.remove(sessions)) {
        return;
      }
      jvm.retention().keep(sessions.database());
      if (!isActive()) {
        jvm.housekeeper().remove(this);
        if (cluster != null) {
          cluster.leave();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public long tick(long now) {
    lock.lock();
    try {
      applyClusterCounts();
      queues.refillBudgets(now);
      long next = shortestTimedRun;
      for (SessionSource sessions : active) {
        next = Math.min(next, sessions.tick(now));
      }
      workers().forEach(workers -> workers.tick(now));
      return next;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void maintain(long now) {
    boolean used = false;
    for (SessionSource sessions : active) {
      used |= sessions.maintain(now);
    }
    updateForecast();
    if (monitor().timeline().isDue(now) || !isActive()) {
      monitor().timeline().add(now, activityAndPoolWaiters());
      monitor().usage().roll();
    }
    reloader.poll(used);
    lapseRules();
    monitor().report(router(), sharedLimitsInUse(), this::isActive);
    if (isActive()) {
      ineffective.check(router().settings(), pools());
    }
  }

  /** Says how to reply to an operator's request from the cluster. */
  void respondWith(Function<String, byte[]> replies) {
    responder = replies;
  }

  private byte[] answer(String request) {
    return responder.apply(request);
  }

  private void followCluster() {
    reloader.followCluster();
    lock.lock();
    try {
      applyClusterCounts();
    } finally {
      lock.unlock();
    }
  }

  @GuardedBy("lock")
  private void applyClusterCounts() {
    if (cluster != null && isActive()) {
      cluster.applyCounts(router(), workers());
    }
  }

  private void enforce(Settings settings) {
    lock.lock();
    try {
      workers().forEach(workers -> workers.apply(settings));
      queues.apply(settings);
      active.forEach(sessions -> sessions.connections().resize());
      applyClusterCounts();
      shortestTimedRun = TickInterval.of(settings);
    } finally {
      lock.unlock();
    }
    followRouter();
  }

  /** Takes out the rules that have lapsed, and follows any change that a quarantine has made. */
  @SuppressWarnings("ReferenceEquality") // Each change makes a new router.
  public void lapseRules() {
    queues.lapseRules();
    if (router() != followed) {
      followRouter();
    }
  }

  /** Ends a quarantine. Returns false if none has a rule of this name. */
  public boolean dropQuarantine(String rule) {
    return queues.quarantine().drop(rule);
  }

  private void followRouter() {
    followed = router();
    // What a waiter is charged, and even its queue, may have changed. So may a time limit.
    active.forEach(
        sessions -> sessions.sessions().forEach(session -> new SessionWatch(session).recount()));
    work().forEach(Work::wake);
    queues.wakeHousekeeper();
    // A cached plan would keep the old settings in memory.
    databases
        .values()
        .forEach(database -> database.state().shapes().values().forEach(stats -> stats.memo(null)));
  }
}
