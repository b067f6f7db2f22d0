package io.sluice.spring;

import org.jspecify.annotations.Nullable;

/**
 * Says whose work the current thread is doing. Declare one as a bean:
 *
 * <pre><code>
 * &#64;Bean
 * TenantResolver tenants() {
 *   return () -&gt; TenantContext.currentId();
 * }
 * </code></pre>
 *
 * <p>It is asked where the {@link io.sluice.api.Workload} has no tenant yet: just before a
 * controller's method, a {@code Scheduled} method, a Batch job or an {@link InWorkload} method.
 */
@FunctionalInterface
public interface TenantResolver {
  /** The tenant, or null for none. An exception is logged, and counts as none. */
  @Nullable String tenant();
}
