package io.sluice.internal.routing;

import io.sluice.api.Workload;
import io.sluice.internal.config.Rule;
import io.sluice.internal.sql.Values;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule, ready to be matched. */
final class CompiledRule {
  /** What a rule can decide. Each comes from the first matching rule that has it. */
  enum Action {
    QUEUE,
    QUEUE_OF_USER,
    OVERRIDING_QUEUE,
    PRIORITY,
    OVERRIDING_PRIORITY,
    REJECTION,
    QUARANTINE
  }

  final Rule rule;

  /** Its place in the order of all rules. */
  final int index;

  final String label;
  final List<Action> actions;
  private final @Nullable TagPattern tag;

  CompiledRule(Rule rule, int index) {
    this.rule = rule;
    this.index = index;
    this.label = "rule ".concat(rule.name());
    this.actions = Stream.of(Action.values()).filter(action -> has(rule, action)).toList();
    this.tag = rule.tag() == null ? null : new TagPattern(rule.tag());
  }

  private static boolean has(Rule rule, Action action) {
    if (rule.source() == Rule.Source.QUARANTINE) {
      return action == Action.QUARANTINE;
    }
    return switch (action) {
      case QUEUE -> rule.queue() != null;
      case QUEUE_OF_USER -> rule.queue() != null && rule.user() != null;
      case OVERRIDING_QUEUE -> rule.queue() != null && rule.override();
      case PRIORITY -> rule.queryPriority() != Values.UNSET;
      case OVERRIDING_PRIORITY -> rule.queryPriority() != Values.UNSET && rule.override();
      case REJECTION -> rule.reject() != null;
      case QUARANTINE -> false;
    };
  }

  boolean rejects() {
    return actions.contains(Action.REJECTION);
  }

  boolean fitsTag(@Nullable String given) {
    return tag == null || tag.matches(given);
  }

  /** Whether the conditions on who runs it hold. */
  boolean fits(SessionSettings who, Workload workload) {
    return (rule.user() == null || rule.user().equals(who.role()))
        && (rule.application() == null || rule.application().equalsIgnoreCase(who.application()))
        && (rule.tenant() == null || rule.tenant().equals(tenantOf(workload)))
        && fitsTag(workload.tag());
  }

  static String tenantOf(Workload workload) {
    return Objects.requireNonNullElse(workload.tenant(), Rule.NO_TENANT);
  }
}
