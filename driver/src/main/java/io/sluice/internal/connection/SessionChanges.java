package io.sluice.internal.connection;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Protects a borrower that has read its session's schema or variables, and may have found no need
 * to set them, from going on with a connection on which another borrower has left other values.
 *
 * <p>Such a <em>reader</em> gives its connection back only while no borrower of the pool has ever
 * changed a session. If one then does, its connection is evicted and not returned, until the
 * readers are back. Each side writes its own field before it reads the other's.
 */
final class SessionChanges {
  private final Set<Object> detachedReaders = ConcurrentHashMap.newKeySet();
  private volatile boolean any;

  void noteChange() {
    if (!any) {
      any = true;
    }
  }

  /** Whether a reader may give its connection back. If so, it must call {@link #returned}. */
  boolean mayLeave(Object reader) {
    detachedReaders.add(reader);
    if (any) {
      returned(reader);
      return false;
    }
    return true;
  }

  /** Called when a reader has a connection again, or is closed. */
  void returned(Object reader) {
    detachedReaders.remove(reader);
  }

  boolean hasDetachedReaders() {
    return !detachedReaders.isEmpty();
  }
}
