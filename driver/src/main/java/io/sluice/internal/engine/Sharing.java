package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.cluster.Census;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Saved;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.config.SharedChanges;
import io.sluice.internal.routing.Destination;
import io.sluice.internal.routing.Router;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An engine's part in a cluster. It is a member for as long as the engine is in use. */
public final class Sharing implements Member.Host, SettingsStore.Cluster {
  private static final int MOST_CONFLICTS = 20;

  /** The statements that have asked for shared limits and not yet started. */
  final Set<SharedClaim> claims = ConcurrentHashMap.newKeySet();

  private final Engine engine;
  private final ClusterSettings settings;
  private volatile @Nullable Member member;
  private volatile boolean contacted;
  private volatile boolean reportedDegraded;

  // Guarded by the engine's lock.
  private @Nullable Census applied;
  private @Nullable Router appliedTo;
  private long capacities;

  Sharing(Engine engine, ClusterSettings settings, ConfigSource source) throws ConfigException {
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
    return current == null ? 1 : current.census().jvms();
  }

  /** Asks Redis for its counts, for a short time at most. */
  public void refresh() {
    if (!isDegraded()) {
      member().refresh();
    }
  }

  /** What the cluster had in use of a shared queue's limit when Redis last said. */
  public long used(Destination queue, Limit limit) {
    return member().census().used(Scope.name(queue, limit));
  }

  /** How many statements of a shared queue then waited for the cluster. */
  public long waiting(Destination queue) {
    return member().census().waiting(Scope.name(queue, queue.limits().statements));
  }

  public ClusterSettings current() {
    return requireNonNull(engine.router().settings().cluster());
  }

  /** Gives each shared limit this JVM's share of it, and what is known of its use elsewhere. */
  @SuppressWarnings("ReferenceEquality") // Each heartbeat makes a new census.
  void tick(Collection<Database> databases) {
    Census census = member().census();
    ClusterSettings now = current();
    if (census != applied || engine.router() != appliedTo) {
      for (Destination queue : engine.router().queues()) {
        int parts = now.queues().contains(queue.name()) ? census.jvms() : 1;
        queue.limits().divide(parts, engine.scheduler);
      }
      for (Database database : databases) {
        follow(database, now.database() ? census : null);
      }
      applied = census;
      appliedTo = engine.router();
    }
    // Workers are resized while statements wait, and a request names the capacity that it saw.
    long sizes = 0;
    for (Database database : now.database() ? databases : List.<Database>of()) {
      for (Limit limit : database.workers.ofDatabase()) {
        sizes = 31 * sizes + limit.capacity();
      }
    }
    if (sizes != capacities) {
      capacities = sizes;
      claims.forEach(SharedClaim::run);
    }
  }

  private void follow(Database database, @Nullable Census census) {
    for (Limit limit : database.workers.ofDatabase()) {
      String name = Scope.name(database, limit);
      engine.scheduler.divide(limit, census == null ? 1 : census.jvms());
      limit.noteElsewhere(
          census == null ? 0 : Math.max(0, census.used(name) - limit.used()),
          census != null && census.waiting(name) > 0);
    }
    // Large statements may borrow workers only while no JVM has small ones.
    if (census != null && applied != null && hadSmall(database, census, applied)) {
      database.workers.smallArrived();
    }
  }

  /** Under autopilot, a small statement that is not short takes no active worker. */
  private static boolean hadSmall(Database database, Census now, Census earlier) {
    String all = Scope.name(database, database.workers.all);
    String large = Scope.name(database, database.workers.large);
    return now.used(all) > now.used(large)
        || now.wasFreedSince(earlier, Scope.name(database, database.workers.active))
        || (now.wasFreedSince(earlier, all) && !now.wasFreedSince(earlier, large));
  }

  /** Makes a change on top of the cluster's latest, and again if another JVM comes between. */
  Saved change(SettingsReloader.Change change, SettingsStore store)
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
  public SharedChanges latest() {
    Member current = member;
    return current == null ? SharedChanges.NONE : current.changes();
  }

  @Override
  public long store(SharedChanges base, String text) {
    long version = member().store(base, text);
    if (version <= 0) {
      throw new NotStored(version == 0);
    }
    return version;
  }

  @Override
  public void startThread(String name, Runnable task) {
    Timer.startThread(name, task);
  }

  @Override
  public void heard() {
    Timer.runAsync(engine::followCluster);
  }

  @Override
  public void degraded(String why) {
    reportedDegraded = true;
    claims.forEach(SharedClaim::run);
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
    claims.forEach(SharedClaim::run);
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
