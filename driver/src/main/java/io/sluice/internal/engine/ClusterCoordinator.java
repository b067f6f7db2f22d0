package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.cluster.ClusterSnapshot;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.ClusterChanges;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Router;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An engine's part in a cluster. It is a member for as long as the engine is in use. */
public final class ClusterCoordinator implements Member.Host, SettingsStore.Cluster {
  private static final int MOST_CONFLICTS = 20;

  /** The statements that have asked for shared limits and not yet started. */
  final Set<ClusterAcquisition> acquisitions = ConcurrentHashMap.newKeySet();

  private final Engine engine;
  private final ClusterSettings settings;
  private volatile @Nullable Member member;
  private volatile boolean contacted;
  private volatile boolean reportedDegraded;

  // Guarded by the engine's lock.
  private @Nullable ClusterSnapshot applied;
  private @Nullable Router appliedTo;
  private long capacities;

  ClusterCoordinator(Engine engine, ClusterSettings settings, ConfigSource source)
      throws ConfigException {
    if (!Member.hasClient()) {
      throw new ConfigException(
          List.of(
              source
                  + ": cluster.redis: needs Jedis 6 or later on the class path; add the dependency"
                  + " redis.clients:jedis:8.0.2"));
    }
    this.engine = engine;
    this.settings = settings;
  }

  Member member() {
    return requireNonNull(member);
  }

  void join() {
    contacted = false;
    member = new Member(settings, this, member);
  }

  /** Holds up the first connections, so that they meet the cluster's settings and counts. */
  void awaitFirstContact() {
    if (!contacted) {
      member().awaitFirstContact();
      engine.followCluster();
      contacted = true;
    }
  }

  /** Whether this JVM keeps to a part of each limit, for want of Redis or of other JVMs. */
  public boolean isDegraded() {
    Member current = member;
    return current == null || !current.isWhole();
  }

  /** How many JVMs there were when Redis last said. */
  public int jvms() {
    Member current = member;
    return current == null ? 1 : current.snapshot().jvms();
  }

  /** Asks Redis for its counts, for a short time at most. */
  public void refresh() {
    if (!isDegraded()) {
      member().refresh();
    }
  }

  /** What the cluster had in use of a shared queue's limit when Redis last said. */
  public long used(ResourceQueue queue, Limit limit) {
    return member().snapshot().used(ClusterScope.name(queue, limit));
  }

  /** How many statements of a shared queue then waited for the cluster. */
  public long waiting(ResourceQueue queue) {
    return member().snapshot().waiting(ClusterScope.name(queue, queue.limits().statements));
  }

  public ClusterSettings current() {
    return requireNonNull(engine.router().settings().cluster());
  }

  /** Gives each shared limit this JVM's share of it, and what is known of its use elsewhere. */
  @SuppressWarnings("ReferenceEquality") // Each heartbeat makes a new snapshot.
  void tick(Collection<Database> databases) {
    ClusterSnapshot snapshot = member().snapshot();
    ClusterSettings now = current();
    if (snapshot != applied || engine.router() != appliedTo) {
      for (ResourceQueue queue : engine.router().queues()) {
        int parts = now.queues().contains(queue.name()) ? snapshot.jvms() : 1;
        queue.limits().divide(parts, engine.scheduler);
      }
      for (Database database : databases) {
        follow(database, now.database() ? snapshot : null);
      }
      applied = snapshot;
      appliedTo = engine.router();
    }
    // Workers are resized while statements wait, and a request names the capacity that it saw.
    long sizes = 0;
    for (Database database : now.database() ? databases : List.<Database>of()) {
      for (Limit limit : database.workers.ofDatabase()) {
        sizes = 31 * sizes + limit.configuredCapacity();
      }
    }
    if (sizes != capacities) {
      capacities = sizes;
      acquisitions.forEach(ClusterAcquisition::run);
    }
  }

  private void follow(Database database, @Nullable ClusterSnapshot snapshot) {
    for (Limit limit : database.workers.ofDatabase()) {
      String name = ClusterScope.name(database, limit);
      engine.scheduler.divide(limit, snapshot == null ? 1 : snapshot.jvms());
      limit.noteElsewhere(
          snapshot == null ? 0 : Math.max(0, snapshot.used(name) - limit.used()),
          snapshot != null && snapshot.waiting(name) > 0);
    }
    // Large statements may borrow workers only while no JVM has small ones.
    if (snapshot != null && applied != null && hadSmall(database, snapshot, applied)) {
      database.workers.smallArrived();
    }
  }

  /** Under autopilot, a small statement that is not short takes no active worker. */
  private static boolean hadSmall(Database database, ClusterSnapshot now, ClusterSnapshot earlier) {
    String all = ClusterScope.name(database, database.workers.all);
    String large = ClusterScope.name(database, database.workers.large);
    return now.used(all) > now.used(large)
        || now.wasFreedSince(earlier, ClusterScope.name(database, database.workers.active))
        || (now.wasFreedSince(earlier, all) && !now.wasFreedSince(earlier, large));
  }

  /** Makes a change on top of the cluster's latest, and again if another JVM comes between. */
  ChangeResult change(SettingsReloader.Change change, SettingsStore store)
      throws ConfigException, SQLException {
    for (int attempt = 0; attempt < MOST_CONFLICTS; attempt++) {
      Member current = member;
      if (current == null || !current.refresh()) {
        throw unavailable("cannot be reached, so nothing has changed");
      }
      engine.followCluster();
      try {
        return change.applyTo(store);
      } catch (NotStored e) {
        if (!e.overtaken) {
          throw unavailable("did not answer, so the change may or may not come into force");
        }
      }
    }
    throw unavailable("is busy with other changes, so nothing has changed");
  }

  private SQLException unavailable(String what) {
    return new SQLTransientException(
        "Redis at " + settings.redis() + " holds the cluster's settings and " + what, "58000");
  }

  @Override
  public ClusterChanges latest() {
    Member current = member;
    return current == null ? ClusterChanges.NONE : current.changes();
  }

  @Override
  public long store(ClusterChanges base, String text) {
    long version = member().store(base, text);
    if (version <= 0) {
      throw new NotStored(version == 0);
    }
    return version;
  }

  @Override
  public void startThread(String name, Runnable task) {
    Housekeeper.startThread(name, task);
  }

  @Override
  public void heard() {
    Housekeeper.runAsync(engine::followCluster);
  }

  @Override
  public void degraded(String why) {
    reportedDegraded = true;
    acquisitions.forEach(ClusterAcquisition::run);
    Log.get()
        .warn(
            "Cluster {} is degraded: this JVM keeps to 1/{} of each shared limit. Redis at {}: {}",
            settings.name(),
            jvms(),
            settings.redis(),
            Log.oneLine(why));
  }

  @Override
  public void recovered() {
    acquisitions.forEach(ClusterAcquisition::run);
    if (reportedDegraded) {
      reportedDegraded = false;
      Log.get().info("Cluster {} shares its limits again", settings.name());
    }
  }

  @SuppressWarnings("serial")
  private static final class NotStored extends RuntimeException {
    final boolean overtaken;

    NotStored(boolean overtaken) {
      this.overtaken = overtaken;
    }
  }
}
