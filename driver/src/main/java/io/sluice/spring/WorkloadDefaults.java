package io.sluice.spring;

import io.sluice.api.Workload;
import io.sluice.internal.runtime.DefaultTags;
import io.sluice.internal.runtime.Log;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

/** Fills in the tag and the tenant of a workload, where the application has not. */
final class WorkloadDefaults implements SmartInitializingSingleton {
  private static final TenantResolver NO_TENANT = () -> null;

  private final SingletonSupplier<TenantResolver> tenants;
  private final Log.RateLimit faults = new Log.RateLimit();

  /** Set while the resolver runs, since it may call a bean that has {@link InWorkload}. */
  private static final ThreadLocal<Boolean> RESOLVING = new ThreadLocal<>();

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
    if (present != null && !DefaultTags.contains(present)) {
      return workload;
    }
    DefaultTags.add(tag);
    return workload.withTag(tag);
  }

  Workload withTenant(Workload workload) {
    if (workload.tenant() != null || RESOLVING.get() != null) {
      return workload;
    }
    RESOLVING.set(true);
    try {
      String tenant = tenants.obtain().tenant();
      return tenant == null ? workload : workload.withTenant(tenant);
    } catch (RuntimeException e) {
      if (faults.allows()) {
        Log.get().warn("The TenantResolver failed, so this work has no tenant", e);
      }
      return workload;
    } finally {
      RESOLVING.remove();
    }
  }

  /** Opens the workload of a task that is about to run on this thread. */
  Workload.Scope open(String tag) {
    return withTenant(withTag(Workload.current(), tag)).open();
  }
}
