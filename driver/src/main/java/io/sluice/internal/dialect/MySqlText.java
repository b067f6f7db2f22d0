package io.sluice.internal.dialect;

import static java.util.stream.Collectors.joining;

import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a statement's text says of the harm that its EXPLAIN could do on MariaDB and MySQL. */
final class MySqlText {
  /** What an EXPLAIN may evaluate, and a side connection would get wrong or keep. */
  private static final List<String> SESSION_STATE =
      List.of("@", "get_lock", "last_insert_id", "nextval", "next value for", "setval", "lastval");

  private static final Pattern LOCKING_CLAUSE =
      Pattern.compile(
          "\\s(?:for\\s++(?:update|share)(?:\\s++of\\s[\\w\\s,]{1,200})?|lock\\s++in\\s++share\\s++mode)"
              + "(?:\\s++(?:nowait|skip\\s++locked|wait\\s++\\d++))?[\\s;]*+\\z",
          Pattern.CASE_INSENSITIVE);

  /** What to explain. */
  final InternalQuery statement;

  private final Shape shape;
  private final String text;
  private @Nullable Names names;

  MySqlText(ExplainRequest question) {
    String sql = question.sql();
    Shape written = Shape.of(sql, Lexicon.MYSQL);
    boolean locks = written.kind() == Kind.SELECT && written.has(Trait.WRITES_OR_LOCKS);
    // EXPLAIN reads a row that a unique key names, and would wait for its lock. The plan is the
    // same.
    statement =
        new InternalQuery(locks ? LOCKING_CLAUSE.matcher(sql).replaceFirst("") : sql, question);
    shape = locks ? Shape.of(statement.sql(), Lexicon.MYSQL) : written;
    text = shape.text().toLowerCase(Locale.ROOT);
  }

  boolean namesSessionState() {
    for (String word : SESSION_STATE) {
      if (text.contains(word)) {
        return true;
      }
    }
    return false;
  }

  /** Under ANSI_QUOTES, {@code "f"(1)} calls a function whose name the shape has lost. */
  boolean callsUnknownName() {
    return text.contains("?(") || text.contains("? (");
  }

  /** Whether a read-only transaction can explain it. */
  boolean onlyReads() {
    return shape.kind() == Kind.SELECT && !shape.has(Trait.WRITES_OR_LOCKS);
  }

  /** Whether it is an UPDATE or a DELETE of one table, whose EXPLAIN reads and locks no row. */
  boolean changesOneTable() {
    int set = text.indexOf(" set ");
    boolean updatesOne = shape.kind() == Kind.UPDATE && set > 0 && text.lastIndexOf(',', set) < 0;
    return (updatesOne || shape.kind() == Kind.DELETE)
        && !shape.has(Trait.ETL)
        && shape.form() != Shape.Form.JOIN_OR_AGGREGATE;
  }

  /** Whether it is a query that calls only built-in functions with no side effect. */
  boolean isFreeOfSideEffects() {
    return !shape.sessionUse().leavesState();
  }

  /** Whether it may call a stored function, or read what the last statement left. */
  boolean dependsOnSession() {
    if (shape.sessionUse().readsPrevious()) {
      return true;
    }
    // Every write counts as a side effect, so its calls are judged as those of a query.
    String calls = names().calls().stream().map(call -> call + "(), ").collect(joining());
    return Shape.of("SELECT " + calls + "1", Lexicon.MYSQL).sessionUse().leavesState();
  }

  Names names() {
    if (names == null) {
      names = new Names(shape);
    }
    return names;
  }

  String lowerCase() {
    return text;
  }
}
