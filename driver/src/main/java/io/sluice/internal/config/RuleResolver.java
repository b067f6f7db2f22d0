package io.sluice.internal.config;

import java.util.List;

/** Builds the rules from what was given. */
final class RuleResolver {
  private RuleResolver() {}

  static List<Rule> rules(Lookup in) {
    return in.given().names(Setting.RULE_QUEUE).stream().map(name -> rule(name, in)).toList();
  }

  private static Rule rule(String name, Lookup in) {
    if (!in.hasAny(Setting.CONDITIONS, name)) {
      in.given()
          .problem(
              Setting.RULE_QUEUE,
              name,
              "the rule needs a condition: user, application, kind, table, sql_like, digest, tag or tenant");
    }
    if (!in.hasAny(Setting.ACTIONS, name)) {
      in.given()
          .problem(
              Setting.RULE_QUEUE,
              name,
              "the rule needs an action: queue, query_priority or reject");
    }
    String pattern = in.find(Setting.RULE_SQL_LIKE, name);
    String neverMatches = Rule.whyNoShapeMatches(pattern);
    if (neverMatches != null) {
      in.warn(Setting.RULE_SQL_LIKE, name, neverMatches);
    }
    boolean inFile =
        Setting.keysOfRule(name).stream()
            .anyMatch(key -> in.given().has(key) && !in.given().isChange(key));
    return new Rule(
        name,
        inFile ? Rule.Source.FILE : Rule.Source.SQL,
        in.find(Setting.RULE_USER, name),
        in.find(Setting.RULE_APPLICATION, name),
        in.find(Setting.RULE_KIND, name),
        in.find(Setting.RULE_TABLE, name),
        pattern,
        in.find(Setting.RULE_DIGEST, name),
        in.find(Setting.RULE_TAG, name),
        in.find(Setting.RULE_TENANT, name),
        in.find(Setting.RULE_QUEUE, name),
        in.intOrUnset(Setting.RULE_QUERY_PRIORITY, name),
        in.find(Setting.RULE_REJECT, name),
        in.get(Setting.RULE_OVERRIDE, name),
        in.find(Setting.RULE_UNTIL, name));
  }
}
