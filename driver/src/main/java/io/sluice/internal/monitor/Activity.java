package io.sluice.internal.monitor;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Digest;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Shape;
import org.jspecify.annotations.Nullable;

/**
 * One statement as another thread saw it at one moment.
 *
 * @param route null if it is in no queue
 * @param blockedOn null unless it waits
 * @param admitted whether its queue has admitted it
 * @param age the nanoseconds since it first waited or else started; -1 if it is in no queue
 * @param flow what autopilot takes it for; null while that is off
 */
public record Activity(
    Status status,
    @Nullable Route route,
    @Nullable Limit blockedOn,
    boolean admitted,
    long age,
    Workload workload,
    Thread thread,
    Shape shape,
    @Nullable String flow) {
  /** Stands where a statement has its SQL, for a caller of {@code getConnection}. */
  public static final Shape CHECKOUT = Shape.of("getConnection", Lexicon.GENERIC);

  /** Null for a checkout. */
  @SuppressWarnings("ReferenceEquality") // CHECKOUT is a marker.
  public static @Nullable Digest digestOf(Shape shape) {
    return shape == CHECKOUT ? null : shape.digest();
  }

  /** What it is doing. */
  public enum Status {
    STARTING,
    WAITING,
    RUNNING,
    STREAMING
  }
}
