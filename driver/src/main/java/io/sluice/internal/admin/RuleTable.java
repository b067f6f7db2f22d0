package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.text;
import static io.sluice.internal.admin.Table.whole;

import io.sluice.internal.config.Rule;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.sql.Values;
import io.sluice.internal.usage.Names;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** SHOW QUEUE RULES. */
final class RuleTable {
  private static final List<Table.Column> COLUMNS =
      List.of(
          text("name"),
          text("source"),
          text("user"),
          text("application"),
          text("kind"),
          text("table"),
          text("sql_like"),
          text("digest"),
          text("tag"),
          text("tenant"),
          text("queue"),
          whole("query_priority"),
          text("reject"),
          text("override"),
          text("until"));

  private RuleTable() {}

  /** Those in force, in the order in which they apply. */
  static Table of(Engine engine, Predicate<Rule> wanted, int most) {
    engine.lapseRules();
    return new Table(
        COLUMNS,
        engine.router().rules().stream().filter(wanted).limit(most).map(RuleTable::rowOf).toList());
  }

  private static List<@Nullable Object> rowOf(Rule rule) {
    return row(
        rule.name(),
        Status.word(rule.source()),
        rule.user(),
        rule.application(),
        rule.kind() == null ? null : Status.word(rule.kind()),
        rule.table(),
        rule.sqlLike(),
        rule.digest(),
        Names.shown(rule.tag()),
        Rule.NO_TENANT.equals(rule.tenant()) ? null : Names.shown(rule.tenant()),
        rule.queue(),
        rule.queryPriority() == Values.UNSET ? null : Long.valueOf(rule.queryPriority()),
        rule.reject(),
        rule.override() ? "on" : "off",
        rule.until() == null ? null : rule.until().toString());
  }
}
