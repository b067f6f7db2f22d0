package io.sluice.internal.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tags that Sluice has filled in, one for each route, scheduled method and job. Unlike an
 * application's own, such a tag may cover checkouts that have nothing in common.
 */
public final class DefaultTags {
  private static final Set<String> GIVEN = ConcurrentHashMap.newKeySet();

  private DefaultTags() {}

  public static void add(String tag) {
    if (!contains(tag)) {
      GIVEN.add(tag);
    }
  }

  public static boolean contains(String tag) {
    return GIVEN.contains(tag);
  }
}
