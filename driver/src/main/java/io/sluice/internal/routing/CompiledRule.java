package io.sluice.internal.routing;

import io.sluice.api.Workload;
import io.sluice.internal.config.Rule;
import org.jspecify.annotations.Nullable;

/** A rule, ready to be matched. */
final class CompiledRule {
  final Rule rule;
  final @Nullable ResourceQueue destination;
  final String label;

  CompiledRule(Rule rule, @Nullable ResourceQueue destination) {
    this.rule = rule;
    this.destination = destination;
    this.label = "rule ".concat(rule.name());
  }

  boolean rejects() {
    return rule.reject() != null;
  }

  /** Whether the conditions on who runs it hold. */
  boolean fits(SessionSettings who, Workload workload) {
    return (rule.user() == null || rule.user().equals(who.role()))
        && (rule.application() == null || rule.application().equalsIgnoreCase(who.application()))
        && (rule.tag() == null || rule.tag().equalsIgnoreCase(workload.tag()));
  }
}
