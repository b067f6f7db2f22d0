package io.sluice.internal.admin;

import io.sluice.api.Workload;
import io.sluice.internal.admin.Words.Word;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A query that reads a {@link View}. The database runs it, with the view's rows in a WITH list. */
final class ViewQuery implements Command {
  private final Words in;

  /** The views that are read, each as the query spells it. */
  private final Map<View, String> read = new EnumMap<>(View.class);

  /** The names that the query's own WITH list defines. */
  private final Set<View> defined = EnumSet.noneOf(View.class);

  private final BitSet inFromAtDepth = new BitSet();
  private final boolean hasWithList;
  private final String head;
  private final StringBuilder tail = new StringBuilder();
  private int copied;
  private int depth;

  /** Such a query skips the queues, so that it works when they are full. */
  private boolean onlyViews;

  private ViewQuery(Words in, Shape shape) {
    this.in = in;
    hasWithList = in.take("WITH", "RECURSIVE") || in.take("WITH");
    copied = in.peek(0).start();
    head = in.sql.substring(0, copied);
    onlyViews = !hasWithList && !shape.isInDoubt();
    for (; !in.atEnd(); in.next()) {
      onlyViews = onlyViews && ViewWords.isHarmless(in, startsTable(-1));
      visit(in.peek(0));
    }
    tail.append(in.sql, copied, in.sql.length());
    read.keySet().removeAll(defined);
  }

  /** Returns null if the query reads no view. */
  static @Nullable Command parse(Words in, Shape shape) {
    ViewQuery query = new ViewQuery(in, shape);
    return query.read.isEmpty() ? null : query;
  }

  private void visit(Word word) {
    switch (word.term()) {
      case "(" -> {
        boolean ofTables = startsTable(-1);
        inFromAtDepth.set(++depth, ofTables);
      }
      case ")" -> depth = Math.max(0, depth - 1);
      case "FROM" -> inFromAtDepth.set(depth, !isOperator());
      case "SELECT", "WITH", "VALUES", "WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT" ->
          inFromAtDepth.clear(depth);
      case "PG_RESQUEUE", "PG_RESQUEUE_STATUS", "GP_RESQUEUE_STATUS" ->
          visitName(word, View.valueOf(word.term()));
      case "?" -> {
        // The query is prepared, and there PostgreSQL's driver wants the operator doubled.
        if (!in.isPrepared() && in.lexicon == Lexicon.POSTGRESQL) {
          tail.append(in.sql, copied, word.end());
          copied = word.start();
        }
      }
      default -> {}
    }
  }

  /** Whether this FROM is that of IS DISTINCT FROM, or of EXTRACT(YEAR FROM …) and its like. */
  private boolean isOperator() {
    return in.term(-1).equals("DISTINCT")
        || (in.term(-2).equals("(") && !in.term(-1).equals("SELECT"));
  }

  private void visitName(Word word, View view) {
    boolean qualified = in.term(-1).equals(".");
    // With another schema, the name is the database's own.
    onlyViews &= qualified ? in.term(-2).equals(view.schema) : view != View.GP_RESQUEUE_STATUS;
    onlyViews &= !in.term(1).equals("(") && !(in.term(1).equals(".") && startsTable(-1));
    if (!qualified
        && (in.term(1).equals("(") || (in.term(1).equals("AS") && in.term(2).equals("(")))) {
      defined.add(view);
    } else if (qualified ? in.term(-2).equals(view.schema) : view != View.GP_RESQUEUE_STATUS) {
      if (startsTable(qualified ? -3 : -1) && !in.term(1).equals(".")) {
        read.putIfAbsent(view, in.text(word));
      }
      if (qualified && in.peek(-2).start() >= copied) { // A WITH list's names have no schema.
        tail.append(in.sql, copied, in.peek(-2).start());
        copied = word.start();
      }
    }
  }

  /** Whether a table's name follows the token at this distance. */
  private boolean startsTable(int distance) {
    return switch (in.term(distance)) {
      case "JOIN" -> true;
      case "FROM", ",", "(" -> inFromAtDepth.get(depth);
      default -> false;
    };
  }

  @Override
  public Answer run(Caller caller) throws SQLException {
    List<Object> values = new ArrayList<>();
    StringJoiner sql =
        new StringJoiner(", ", head + (hasWithList ? " " : "WITH "), hasWithList ? ", " : " ");
    read.forEach(
        (view, name) -> sql.add(name + view.definition(caller.engine(), in.lexicon, values)));
    try (var ignored = (onlyViews ? Workload.unmanaged() : Workload.current()).open()) {
      caller
          .connection()
          .send(new Client.Text(sql + tail.toString(), values, in.parameters(), in.sql));
    }
    return Answer.SENT;
  }
}
