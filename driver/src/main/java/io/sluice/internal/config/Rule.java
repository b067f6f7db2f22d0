package io.sluice.internal.config;

import io.sluice.internal.sql.Kind;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A routing rule: at least one condition, {@code user} to {@code tenant}, and at least one action.
 *
 * @param tenant {@link #NO_TENANT} for callers who have none, and null for any caller
 */
public record Rule(
    String name,
    Source source,
    @Nullable String user,
    @Nullable String application,
    @Nullable Kind kind,
    @Nullable String table,
    @Nullable String sqlLike,
    @Nullable String digest,
    @Nullable String tag,
    @Nullable String tenant,
    @Nullable String queue,
    int queryPriority,
    @Nullable String reject,
    boolean override,
    @Nullable Instant until) {
  /** No setting can be empty, so only a quarantine has this. */
  public static final String NO_TENANT = "";

  /** Who made a rule. One of the file's stays so when SQL alters it. */
  public enum Source {
    FILE,
    SQL,
    QUARANTINE
  }

  /** A string, a comment, {@code $1}, or a number that stands where a name is unlikely. */
  private static final Pattern NOT_IN_A_SHAPE =
      Pattern.compile(
          "(?i)'|/\\*|--|(?<![\\pL\\pN_%$@#:.]|\\pL-|from |join |into |update |table )"
              + "\\$?\\d[\\d.]*+(?![\\pL_\\\\])");

  /** Between these, a name may hold any character. */
  private static final Pattern QUOTE = Pattern.compile("[\"`\\[\\]]");

  /** Null unless a {@code sql_like} pattern seems to ask for what shapes leave out. */
  public static @Nullable String whyNoShapeMatches(@Nullable String sqlLike) {
    return sqlLike == null
            || !NOT_IN_A_SHAPE.matcher(sqlLike).find()
            || QUOTE.matcher(sqlLike).find()
        ? null
        : "seems to look for a literal, a parameter or a comment, but a shape has no comments, and ?"
            + " for each literal and JDBC parameter; write, for example, %where id < ?%, or _1 for"
            + " a $1 that the SQL itself has";
  }

  /** Whether one of its conditions is on the SQL, which is not known at a checkout. */
  public boolean readsSql() {
    return kind != null || table != null || sqlLike != null || digest != null;
  }

  public boolean hasLapsed(Instant now) {
    return until != null && !until.isAfter(now);
  }
}
