package io.sluice.internal.engine;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.cluster.ClusterRequest;
import io.sluice.internal.cluster.ClusterRequest.Charge;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.routing.ResourceQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of a statement's limits count across the cluster, and their names there.
 *
 * @param queue null unless its queue's limits do
 * @param database null unless its database's do
 */
record ClusterScope(@Nullable String queue, @Nullable Database database) {
  /** Null for a statement under local limits only. */
  static @Nullable ClusterScope of(AdmissionPlan placed, Database database) {
    ClusterSettings cluster = placed.calculator().router().settings().cluster();
    if (cluster == null || !placed.isEnforced()) {
      return null;
    }
    String queue = placed.queue().name();
    boolean sharesQueue = cluster.queues().contains(queue);
    if (!sharesQueue && !cluster.database()) {
      return null;
    }
    ClusterScope scope =
        new ClusterScope(sharesQueue ? queue : null, cluster.database() ? database : null);
    return scope.shared(placed.demand()).isEmpty() ? null : scope;
  }

  static String name(ResourceQueue queue, Limit limit) {
    return name(queue.name(), limit);
  }

  private static String name(String queue, Limit limit) {
    return "q:" + queue + ":" + limit.name();
  }

  static String name(Database database, Limit limit) {
    return "d:" + database.digest() + ":" + limit.name();
  }

  boolean shares(Limit limit) {
    return limit.reach() == Limit.Reach.QUEUE
        ? queue != null
        : database != null && database.workers.ofDatabase().contains(limit);
  }

  /** The shared ones among a demand's limits, less its tenant's. */
  List<Limit> shared(Demand demand) {
    List<Limit> shared = new ArrayList<>(demand.limits());
    shared.removeIf(limit -> !shares(limit));
    return shared;
  }

  /**
   * The shared part of a demand. The tenant's charge, if there is one, comes before those of {@link
   * #shared}.
   */
  ClusterRequest request(
      Demand demand, ClusterRequest.Rank rank, Predicate<Limit> passes, boolean tenantPasses) {
    List<Charge> charges = new ArrayList<>();
    String tenant = "";
    if (queue != null && demand.tenant() != null) {
      tenant = "t:" + queue.length() + ":" + queue + ":" + demand.tenant();
      if (demand.tenantCapacity() != Limit.NONE) {
        charges.add(new Charge(tenant, 1, demand.tenantCapacity(), !tenantPasses));
      }
    }
    for (Limit limit : shared(demand)) {
      String name =
          database != null && limit.reach() != Limit.Reach.QUEUE
              ? name(database, limit)
              : name(String.valueOf(queue), limit);
      charges.add(
          new Charge(name, demand.charge(limit), limit.configuredCapacity(), !passes.test(limit)));
    }
    return new ClusterRequest(rank, demand.priority(), tenant, charges);
  }
}
