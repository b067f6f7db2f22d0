package io.sluice.internal.config;

import io.sluice.internal.sql.Kind;
import org.jspecify.annotations.Nullable;

/** A routing rule: at least one condition, {@code user} to {@code tag}, and at least one action. */
public record Rule(
    String name,
    @Nullable String user,
    @Nullable String application,
    @Nullable Kind kind,
    @Nullable String table,
    @Nullable String sqlLike,
    @Nullable String tag,
    @Nullable String queue,
    int queryPriority,
    @Nullable String reject) {

  /** Whether one of its conditions is on the SQL, which is not known at a checkout. */
  public boolean readsSql() {
    return kind != null || table != null || sqlLike != null;
  }
}
