package io.sluice.internal.admin;

import java.util.Arrays;
import java.util.Locale;
import java.util.Set;

/**
 * Tells whether a query names nothing but the views. It accepts only what it knows, so SQL that it
 * does not understand is queued.
 */
final class ViewWords {
  private static final Set<String> KEYWORDS =
      Set.of(
          ("SELECT DISTINCT FROM JOIN INNER LEFT ON USING WHERE GROUP HAVING ORDER BY ASC DESC"
                  + " LIMIT OFFSET UNION ALL AS AND OR NOT IN IS NULL TRUE FALSE LIKE BETWEEN"
                  + " EXISTS CASE WHEN THEN ELSE END COUNT SUM MIN MAX AVG ROUND COALESCE NULLIF"
                  + " LOWER UPPER")
              .split(" "));

  private ViewWords() {}

  /**
   * Whether the token at the cursor is something other than a table or a function of the database.
   *
   * @param asTable whether it stands where a table does
   */
  static boolean isHarmless(Words in, boolean asTable) {
    String term = in.term(0);
    if (!in.isName() || isView(term) || (in.term(1).equals(".") && isView(in.term(2)))) {
      return true;
    } else if (asTable) {
      return term.equals("SELECT");
    } else if (KEYWORDS.contains(term)) {
      return true;
    }
    String before = in.term(-1);
    boolean alias = before.equals("AS") || before.equals("BY") || isView(before);
    boolean qualifier = in.term(1).equals(".") && (isColumn(in.term(2)) || in.term(2).equals("*"));
    boolean joins = term.equals("STRAIGHT_JOIN");
    return !in.term(1).equals("(") && !joins && (alias || qualifier || isColumn(term));
  }

  private static boolean isView(String term) {
    return Arrays.stream(View.values()).anyMatch(view -> view.name().equals(term));
  }

  private static boolean isColumn(String term) {
    return View.hasColumn(term.toLowerCase(Locale.ROOT));
  }
}
