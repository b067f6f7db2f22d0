package io.sluice.spring;

import io.sluice.api.Workload;
import io.sluice.internal.runtime.Log;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

/** Fills in the tag and the tenant of a workload, where the application has not. */
final class WorkloadDefaults implements SmartInitializingSingleton {
  private static final TenantResolver NO_TENANT = () -> null;

  private final SingletonSupplier<TenantResolver> tenants;
  private final Log.RateLimit faults = new Log.RateLimit();

  /** The tags that were given here. There is one for each route, scheduled method and job. */
  private final Set<String> given = ConcurrentHashMap.newKeySet();

  WorkloadDefaults(ObjectProvider<TenantResolver> resolver) {
    this.tenants = SingletonSupplier.of(() -> resolver.getIfAvailable(() -> NO_TENANT));
  }

  /** Two resolvers fail the start, and not each request. */
  @Override
  public void afterSingletonsInstantiated() {
    tenants.obtain();
  }

  /** It replaces a tag that was given here, as when a request starts a job. */
  Workload withTag(Workload workload, String tag) {
    String present = workload.tag();
    if (present != null && !given.contains(present)) {
      return workload;
    } else if (!given.contains(tag)) {
      given.add(tag);
    }
    return workload.withTag(tag);
  }

  Workload withTenant(Workload workload) {
    try {
      String tenant = workload.tenant() == null ? tenants.obtain().tenant() : null;
      return tenant == null ? workload : workload.withTenant(tenant);
    } catch (RuntimeException e) {
      if (faults.allows()) {
        Log.get().warn("The TenantResolver failed, so this work has no tenant", e);
      }
      return workload;
    }
  }

  /** Opens the workload of a task that is about to run on this thread. */
  Workload.Scope open(String tag) {
    return withTenant(withTag(Workload.current(), tag)).open();
  }
}
