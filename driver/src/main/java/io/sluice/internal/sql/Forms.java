package io.sluice.internal.sql;

import io.sluice.internal.sql.Shape.Form;
import java.util.BitSet;
import java.util.Set;

/** Tells a simple read of one table from a join or an aggregate, by the statement's keywords. */
final class Forms {
  private static final Set<String> AGGREGATES =
      Set.of(
          ("COUNT SUM AVG MIN MAX EVERY BOOL_AND BOOL_OR STDDEV STDDEV_POP STDDEV_SAMP VARIANCE"
                  + " VAR_POP VAR_SAMP MEDIAN PERCENTILE_CONT PERCENTILE_DISC ARRAY_AGG STRING_AGG"
                  + " JSON_AGG JSONB_AGG JSON_ARRAYAGG GROUP_CONCAT LISTAGG OVER")
              .split(" "));

  private Forms() {}

  static Form of(String sql, Lexicon lexicon) {
    Statements in = new Statements(sql, lexicon);
    BitSet inFromAtDepth = new BitSet();
    int verbs = 0;
    boolean narrowed = false;
    while (in.nextStatement()) {
      for (String term = in.term(); !term.equals(Statements.END); term = in.next()) {
        int depth = Math.max(0, in.depth());
        if (joinsOrAggregates(in.previous(), term)
            || (term.equals(",") && inFromAtDepth.get(depth))) {
          return Form.JOIN_OR_AGGREGATE;
        }
        switch (term) {
          case "SELECT", "DELETE", "UPDATE" -> verbs += isLockClause(in.previous()) ? 0 : 1;
          case "WHERE", "LIMIT", "FETCH", "TOP" -> narrowed = true;
          default -> {}
        }
        switch (term) {
          case "FROM" -> inFromAtDepth.set(depth, !in.previous().equals("DISTINCT"));
          case "(", "SELECT", "WHERE", "ORDER", "LIMIT", "FOR", "RETURNING", "INTO", "UPDATE" ->
              inFromAtDepth.clear(depth);
          default -> {}
        }
      }
    }
    return verbs == 1 && narrowed ? Form.POINT : Form.OTHER;
  }

  private static boolean isLockClause(String beforeVerb) {
    return beforeVerb.equals("FOR") || beforeVerb.equals("KEY");
  }

  private static boolean joinsOrAggregates(String previous, String term) {
    return switch (term) {
      case "JOIN", "STRAIGHT_JOIN" -> !previous.equals(".");
      case "BY" -> previous.equals("GROUP");
      case "DISTINCT" -> previous.equals("SELECT");
      case "(" -> AGGREGATES.contains(previous);
      default -> false;
    };
  }
}
