package io.sluice.internal.routing;

import io.sluice.api.Workload;
import io.sluice.internal.config.Rule;
import io.sluice.internal.sql.LikePattern;
import io.sluice.internal.sql.Shape;
import org.jspecify.annotations.Nullable;

/** A rule, ready to be matched. */
final class Clause {
  final Rule rule;
  final @Nullable Destination destination;
  final String label;
  private final @Nullable LikePattern pattern;

  Clause(Rule rule, @Nullable Destination destination) {
    this.rule = rule;
    this.destination = destination;
    this.label = "rule ".concat(rule.name());
    this.pattern = rule.sqlLike() == null ? null : LikePattern.of(rule.sqlLike());
  }

  boolean rejects() {
    return rule.reject() != null;
  }

  /** Whether the conditions on the SQL hold. The table comes last: it may need the parser. */
  boolean fits(Shape shape) {
    return (rule.kind() == null || rule.kind() == shape.kind())
        && (pattern == null || pattern.matches(shape.text()))
        && (rule.table() == null || shape.mentionsTable(rule.table()));
  }

  /** Whether the conditions on who runs it hold. */
  boolean fits(Requester who, Workload workload) {
    return (rule.user() == null || rule.user().equals(who.role()))
        && (rule.application() == null || rule.application().equalsIgnoreCase(who.application()))
        && (rule.tag() == null || rule.tag().equalsIgnoreCase(workload.tag()));
  }
}
