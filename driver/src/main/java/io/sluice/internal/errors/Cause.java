package io.sluice.internal.errors;

import io.sluice.api.Refusal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why Sluice failed a statement: each {@link Refusal.Reason}, and a bad value. */
public enum Cause {
  FULL,
  QUEUE_TIMEOUT,
  STATEMENT_TIMEOUT,
  CANCELLED,
  COST,
  RULE,
  QUARANTINE,
  DEADLINE,
  BAD_VALUE;

  /** The name in statistics, metrics, events and logs. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Null for a failure that is the pool's or the driver's. */
  public static @Nullable Cause of(@Nullable Throwable failure) {
    if (failure instanceof Refusal refusal) {
      return of(refusal.reason());
    }
    return failure instanceof Errors.BadValue ? BAD_VALUE : null;
  }

  public static Cause of(Refusal.Reason reason) {
    return valueOf(reason.name());
  }
}
