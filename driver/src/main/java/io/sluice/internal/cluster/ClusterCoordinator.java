package io.sluice.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.ClusterChanges;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.SettingsChange;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.queueing.AdmissionController;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Router;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An engine's part in a cluster. It is a member for as long as the engine is in use. */
public final class ClusterCoordinator implements Member.Host, SettingsStore.Cluster {
  private static final int MOST_CONFLICTS = 20;

  private final ClusterSettings settings;
  private final Timing timing;
  private final Scheduler scheduler;
  private final ClusterAdmission admission;
  private final Runnable followCluster;
  private final Function<String, byte[]> answer;
  private volatile @Nullable Member member;
  private volatile boolean contacted;
  private volatile boolean reportedDegraded;

  // Only applyCounts uses these three.
  private @Nullable ClusterSnapshot applied;
  private @Nullable Router appliedTo;
  private long capacitiesHash;

  /**
   * Makes one that has not joined yet.
   *
   * @param followCluster puts in force the settings and counts that were last heard
   * @param answer replies to {@link #askAll}, whichever JVM has called it
   */
  public ClusterCoordinator(
      ClusterSettings settings,
      Timing timing,
      Scheduler scheduler,
      Clock clock,
      Runnable followCluster,
      Function<String, byte[]> answer) {
    this.answer = answer;
    this.settings = settings;
    this.timing = timing;
    this.scheduler = scheduler;
    this.admission = new ClusterAdmission(scheduler, clock, this::member);
    this.followCluster = followCluster;
  }

  public AdmissionController admission() {
    return admission;
  }

  private Member member() {
    return requireNonNull(member);
  }

  public void join() {
    contacted = false;
    member = new Member(settings, timing, this, member);
  }

  public void leave() {
    member().leave();
  }

  /** Holds up the first connections, so that they meet the cluster's settings and counts. */
  public void awaitFirstContact() {
    if (!contacted) {
      member().awaitFirstContact();
      followCluster.run();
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

  /** What the cluster had in use of a queue's limit when Redis last said. */
  public long used(Limit limit) {
    return member().snapshot().used(ClusterScope.name(limit));
  }

  /** How many statements of a queue then waited for the cluster. */
  public long waiting(ResourceQueue queue) {
    return member().snapshot().waiting(ClusterScope.name(queue.limits().statements));
  }

  /**
   * Gives each of the cluster's limits this JVM's part of it, and what is known of its use
   * elsewhere. One thread at a time may call this. It never blocks.
   */
  @SuppressWarnings("ReferenceEquality") // Each heartbeat makes a new snapshot.
  public void applyCounts(Router router, List<WorkerLimits> databases) {
    ClusterSnapshot snapshot = member().snapshot();
    ClusterSettings scopes = requireNonNull(router.settings().cluster());
    if (snapshot != applied || router != appliedTo) {
      for (ResourceQueue queue : router.queues()) {
        queue
            .limits()
            .divide(scopes.queues().contains(queue.name()) ? snapshot.jvms() : 1, scheduler);
      }
      for (WorkerLimits workers : databases) {
        applyCounts(workers, scopes.database() ? snapshot : ClusterSnapshot.ALONE);
      }
      applied = snapshot;
      appliedTo = router;
    }
    // Workers are resized while statements wait, and a request names the capacity that it saw.
    long hash = 0;
    for (WorkerLimits workers : scopes.database() ? databases : List.<WorkerLimits>of()) {
      for (Limit limit : workers.ofDatabase()) {
        hash = 31 * hash + limit.configuredCapacity();
      }
    }
    if (hash != capacitiesHash) {
      capacitiesHash = hash;
      admission.wakeAll();
    }
  }

  private void applyCounts(WorkerLimits workers, ClusterSnapshot snapshot) {
    Function<Limit, String> name = limit -> ClusterScope.name(workers, limit);
    for (Limit limit : workers.ofDatabase()) {
      scheduler.divide(limit, snapshot.jvms());
      limit.noteElsewhere(Math.max(0, snapshot.used(name.apply(limit)) - limit.used()));
    }
    ClusterSnapshot earlier = applied;
    if (earlier != null) {
      workers.noteClusterUse(
          limit -> snapshot.used(name.apply(limit)),
          limit -> snapshot.wasFreedSince(earlier, name.apply(limit)));
    }
  }

  /** Makes a change on top of the cluster's latest, and again if another JVM comes between. */
  public ChangeResult change(SettingsChange change, SettingsStore store)
      throws ConfigException, SQLException {
    for (int attempt = 0; attempt < MOST_CONFLICTS; attempt++) {
      Member current = member;
      if (current == null || !current.refresh()) {
        throw unavailable("cannot be reached, so nothing has changed");
      }
      followCluster.run();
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

  /** The replies of all JVMs that answer in time, this one's included, by their names. */
  public Map<String, byte[]> askAll(String request) throws SQLException {
    Member current = member;
    Map<String, byte[]> replies = current == null ? null : current.askAll(request);
    if (replies == null) {
      throw unavailable("cannot be reached, so the other JVMs were not asked");
    }
    return replies;
  }

  @Override
  public byte[] answer(String request) {
    return answer.apply(request);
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
  public void heard() {
    Threads.runAsync(followCluster);
  }

  @Override
  public void degraded(String why) {
    reportedDegraded = true;
    admission.wakeAll();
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
    admission.wakeAll();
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
