package io.sluice.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.cluster.ClusterRequest.Charge;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.queueing.AdmissionPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of a statement's limits count across the cluster, and their names there.
 *
 * @param queue null unless its queue's limits do
 * @param workers null unless its database's do
 */
record ClusterScope(@Nullable String queue, @Nullable WorkerLimits workers) {
  /** Null for a statement under local limits only. */
  static @Nullable ClusterScope of(AdmissionPlan plan) {
    ClusterSettings cluster = requireNonNull(plan.settings().cluster());
    String queue = plan.queue().name();
    boolean ofQueue = cluster.queues().contains(queue);
    if (!ofQueue && !cluster.database()) {
      return null;
    }
    ClusterScope scope =
        new ClusterScope(
            ofQueue ? queue : null, cluster.database() ? plan.calculator().workers() : null);
    return scope.limitsOf(plan.demand()).isEmpty() ? null : scope;
  }

  /** For a limit of a queue's. */
  static String name(Limit limit) {
    return "q:" + limit.queue() + ":" + limit.name();
  }

  static String name(WorkerLimits workers, Limit limit) {
    return "d:" + workers.database() + ":" + limit.name();
  }

  boolean includes(Limit limit) {
    return limit.reach() == Limit.Reach.QUEUE
        ? queue != null
        : workers != null && workers.ofDatabase().contains(limit);
  }

  /** Those of a demand's limits that it includes, less the tenant's. */
  List<Limit> limitsOf(Demand demand) {
    return demand.only(this::includes).limits();
  }

  /**
   * The cluster's part of a demand. The tenant's charge, if any, comes before {@link #limitsOf}.
   */
  ClusterRequest request(
      Demand demand, ClusterRequest.Rank rank, Predicate<Limit> passes, boolean tenantPasses) {
    List<Charge> charges = new ArrayList<>();
    String tenant = "";
    if (queue != null && demand.tenant() != null) {
      String prefix = demand.queue().purpose() == QueueState.Purpose.STATEMENTS ? "t:" : "c:";
      QueueState counted = demand.tenantQueue();
      String name = requireNonNull(counted.name());
      tenant = prefix + name.length() + ":" + name + ":" + demand.tenant();
      if (counted.tenantCapacity() != Limit.NONE) {
        charges.add(new Charge(tenant, 1, counted.tenantCapacity(), !tenantPasses));
      }
    }
    for (Limit limit : limitsOf(demand)) {
      String name =
          limit.reach() == Limit.Reach.QUEUE ? name(limit) : name(requireNonNull(workers), limit);
      charges.add(
          new Charge(name, demand.charge(limit), limit.configuredCapacity(), !passes.test(limit)));
    }
    return new ClusterRequest(rank, demand.priority(), tenant, charges);
  }
}
