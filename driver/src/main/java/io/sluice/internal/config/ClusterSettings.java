package io.sluice.internal.config;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cluster that this JVM belongs to, and what counts across it.
 *
 * @param queues those whose limits are shared
 * @param database whether the workers and the parallel target are
 */
public record ClusterSettings(RedisUri redis, String name, Set<String> queues, boolean database) {
  /** Null stands for no cluster. */
  public static boolean isSameCluster(@Nullable ClusterSettings a, @Nullable ClusterSettings b) {
    if (a == null || b == null) {
      return a == null && b == null;
    }
    return a.redis.equals(b.redis) && a.name.equals(b.name);
  }
}
