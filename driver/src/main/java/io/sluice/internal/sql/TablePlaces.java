package io.sluice.internal.sql;

import static io.sluice.internal.sql.Statements.END;

import java.util.BitSet;

/** Follows a text's terms, and tells where a table's name stands and so no string can. */
final class TablePlaces {
  private final BitSet inQueryAtDepth = new BitSet();
  private final BitSet inListAtDepth = new BitSet();
  private boolean expected;

  /** Whether a shape has a value where only a name can stand. */
  static boolean holdValue(String shape, Lexicon lexicon) {
    Statements in = Statements.atSemicolons(shape, lexicon);
    while (in.nextStatement()) {
      TablePlaces places = new TablePlaces();
      for (; !in.term().equals(END); in.next()) {
        if (places.include(in) && in.term().equals(Statements.VALUE)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether the cursor is at such a place. Must see each term of one statement. */
  boolean include(Statements in) {
    boolean here = expected || in.previous().equals(".");
    expected = !in.previous().equals(".") && precedesTable(in, Math.max(0, in.depth()));
    return here;
  }

  private boolean precedesTable(Statements in, int depth) {
    String previous = in.previous();
    return switch (in.term()) {
      case "(" -> {
        inQueryAtDepth.clear(depth);
        // INSERT, REPLACE, TRUNCATE and TABLE are also functions.
        boolean ofTables = previous.length() == 1 || previous.equals("FROM");
        yield list(depth, expected && (ofTables || previous.equals("JOIN")));
      }
      case "SELECT", "DELETE" -> {
        inQueryAtDepth.set(depth);
        yield list(depth, in.term().equals("DELETE"));
      }
      // Not that of EXTRACT(YEAR FROM …) or of IS DISTINCT FROM.
      case "FROM" -> list(depth, inQueryAtDepth.get(depth) && !previous.equals("DISTINCT"));
      case "JOIN", "UPDATE", "TABLE", "TABLES", "TRUNCATE" -> list(depth, true);
      case "STRAIGHT_JOIN", "USING" -> inListAtDepth.get(depth);
      case "INSERT", "REPLACE", "INTO", "INDEX", "VIEW", "REFERENCES", "CALL" -> true;
      case "LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE" -> expected;
      case "IF", "NOT", "EXISTS", "ONLY" -> expected;
      case "," -> inListAtDepth.get(depth);
      case "SET", "WHERE", "VALUES", "VALUE", "BY", "HAVING", "LIMIT", "RETURNING" ->
          list(depth, false);
      default -> false;
    };
  }

  private boolean list(int depth, boolean starts) {
    inListAtDepth.set(depth, starts);
    return starts;
  }
}
