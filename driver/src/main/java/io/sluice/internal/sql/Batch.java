package io.sluice.internal.sql;

import java.util.Set;

/**
 * Finds where the statements of a Transact-SQL batch start, with no semicolons to go by. A
 * statement starts at a reserved word, outside parentheses, that the current one has no use for.
 */
final class Batch {
  private static final Set<String> VERBS =
      Chars.words("SELECT INSERT UPDATE DELETE MERGE EXEC EXECUTE");

  private static final Set<String> OTHER_STARTS =
      Chars.words(
          """
          ALTER BACKUP BEGIN BULK CHECKPOINT CLOSE COMMIT CREATE DBCC DEALLOCATE DECLARE DENY DROP
          ELSE END FETCH GRANT IF KILL OPEN PRINT RAISERROR RESTORE RETURN REVOKE ROLLBACK SAVE SET
          TRUNCATE USE WAITFOR WHILE""");

  /** Terms with which no statement ends, as in {@code UNION ALL SELECT} or {@code FOR UPDATE}. */
  private static final Set<String> UNFINISHED =
      Chars.words(
          ". , @ # = ALL AS BULK EXCEPT FN FOR FULL INNER INTERSECT LEFT OR OUTER RIGHT UNION WITH");

  /** Commands that no database goes on with a verb, so a verb after one proves a batch. */
  private static final Set<String> SHORT_COMMANDS =
      Chars.words("SET USE BEGIN COMMIT ROLLBACK DROP TRUNCATE");

  private boolean proven;

  /** The word that decides what the statement can still take, or empty before its first term. */
  private String head = Statements.END;

  private int openCases;

  /** Unless {@code proven}, the text is taken for a batch only once it shows that it is one. */
  Batch(boolean proven) {
    this.proven = proven;
  }

  void startStatement() {
    head = Statements.END;
    openCases = 0;
  }

  /** Whether this term starts another statement. Must see each term outside parentheses. */
  boolean endsBefore(String previous, String term) {
    if (head.isEmpty()) {
      head = term;
      return false;
    } else if (!proven) {
      proven = SHORT_COMMANDS.contains(head) && VERBS.contains(term);
      proven &= !UNFINISHED.contains(previous);
      return proven;
    }
    boolean isName = previous.equals(".") || previous.equals("@") || previous.equals("#");
    return !isName
        && !takes(previous, term)
        && !UNFINISHED.contains(previous)
        && (VERBS.contains(term) || OTHER_STARTS.contains(term));
  }

  /** Whether the term is a clause of the current statement. */
  private boolean takes(String previous, String term) {
    if (term.equals("CASE")) {
      openCases++;
    } else if (openCases > 0) {
      openCases -= term.equals("END") ? 1 : 0;
      return true;
    } else if (term.equals("FETCH")) {
      return previous.equals("ROW") || previous.equals("ROWS");
    }
    return switch (head) {
      case "MERGE" -> true; // It must end in a semicolon.
      case "WITH" -> advanceIf(VERBS.contains(term), term);
      case "INSERT" ->
          advanceIf(
              term.equals("SELECT") || term.equals("VALUES") || term.startsWith("EXEC"), term);
      case "UPDATE" -> advanceIf(term.equals("SET"), term);
      case "GRANT", "REVOKE", "DENY" -> !advanceIf(term.equals("TO") || term.equals("FROM"), term);
      case "DROP" -> term.equals("IF");
      case "ALTER" ->
          switch (term) {
            case "ALTER", "DROP", "IF", "SET" -> true;
            case "UPDATE", "DELETE" -> previous.equals("ON");
            default -> false;
          };
      default -> false;
    };
  }

  private boolean advanceIf(boolean condition, String term) {
    head = condition ? term : head;
    return condition;
  }
}
