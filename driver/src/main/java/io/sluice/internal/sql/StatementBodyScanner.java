package io.sluice.internal.sql;

import static io.sluice.internal.sql.Statements.END;
import static io.sluice.internal.sql.Statements.VALUE;

import java.util.Set;

/** What stands in the body of a statement: its verbs, subqueries and locks. */
final class StatementBodyScanner {
  private final Statements in;
  private final Set<Trait> traits;
  private final int baseDepth;
  private final boolean with;
  private Kind kind;
  private boolean hasQuery;
  private boolean hasSubquery;
  private boolean modifies;
  private boolean onlyConstants;
  private boolean sawVariable;
  private boolean callsRoutine;

  private StatementBodyScanner(Statements in, Set<Trait> traits) {
    this.in = in;
    this.traits = traits;
    baseDepth = in.depth();
    with = in.term().equals("WITH");
    kind = in.term().equals("FROM") ? Kind.SELECT : verb(in.term());
    hasQuery = kind == Kind.SELECT;
    modifies = writes(kind);
    onlyConstants = in.term().equals("SELECT") || in.term().equals("VALUES");
    hasSubquery = in.term().equals("SELECT");
  }

  /** Reads the rest of the statement, and adds the traits of the locks in it. */
  static StatementBodyScanner read(Statements in, Set<Trait> traits) {
    StatementBodyScanner clauses = new StatementBodyScanner(in, traits);
    String beforePrevious = in.previous();
    while (!in.next().equals(END)) {
      clauses.term(beforePrevious, in.previous(), in.term());
      beforePrevious = in.previous();
    }
    return clauses;
  }

  /** The kind of the main verb, which follows any WITH list. */
  Kind kind() {
    return kind == Kind.OTHER && hasQuery ? Kind.SELECT : kind;
  }

  boolean hasQuery() {
    return hasQuery;
  }

  /**
   * As {@link #hasQuery}, but TABLE counts only in parentheses: most commands use it in another
   * sense.
   */
  boolean hasSubquery() {
    return hasSubquery;
  }

  boolean modifies() {
    return modifies;
  }

  /**
   * Whether a command such as SET may call a user's function. Transact-SQL requires its schema.
   * Elsewhere only a call after a user's variable counts, which leaves out a pool's init SQL.
   */
  boolean callsRoutine() {
    return callsRoutine;
  }

  /** Whether this is a test query, such as a pool sends. */
  boolean onlyConstants() {
    return onlyConstants;
  }

  private void term(String beforePrevious, String previous, String term) {
    onlyConstants = onlyConstants && isConstant(previous, term);
    sawVariable |= previous.equals("@") && !beforePrevious.equals("@") && !term.equals("@");
    callsRoutine = callsRoutine || (term.equals("(") && namesRoutine(beforePrevious, previous));
    if (term.length() == 1 && previous.length() == 1) {
      return; // Most of a bulk INSERT, and no keyword is so short.
    }
    if (with && kind == Kind.OTHER) {
      withList(beforePrevious, previous, term);
    }
    Trait lock = in.lexicon().vocabulary.lock(beforePrevious, previous, term);
    if (lock != null) {
      traits.add(lock);
    }
    if (startsQuery(beforePrevious, previous, term)) {
      hasQuery = true;
      hasSubquery = true;
    }
    switch (term) {
      case "TABLE" -> hasQuery |= !previous.equals(".") && !previous.equals("INTO");
      case "EXECUTE" -> hasQuery |= previous.equals("AS");
      case "UPDATE", "SHARE" -> {
        if (previous.equals("FOR") || previous.equals("KEY") || previous.equals("IN")) {
          traits.add(Trait.WRITES_OR_LOCKS);
        }
      }
      default -> {}
    }
    // SELECT INTO makes a table or a file, unless it fills variables.
    modifies |= previous.equals("INTO") && !beforePrevious.equals(".") && !term.equals("@");
    // H2's SELECT * FROM FINAL TABLE (UPDATE ...).
    modifies |= beforePrevious.equals("TABLE") && previous.equals("(") && writes(verb(term));
  }

  private boolean namesRoutine(String beforeName, String name) {
    return in.lexicon().has(Syntax.OPTIONAL_SEMICOLONS)
        ? beforeName.equals(".")
        : sawVariable
            && SessionUse.mayCallImpure(END, beforeName, name)
            && in.lexicon().vocabulary.lock(beforeName, name, "(") == null;
  }

  /** In DuckDB a query may also start with FROM, PIVOT, UNPIVOT or SUMMARIZE. */
  private boolean startsQuery(String beforePrevious, String previous, String term) {
    boolean opens =
        previous.equals("AS") || (previous.equals("(") && !beforePrevious.equals("TRIM"));
    return switch (term) {
      case "SELECT" -> true;
      case "TABLE" -> previous.equals("(");
      case "FROM" ->
          opens || (kind == Kind.INSERT && in.depth() == baseDepth && !previous.equals("DISTINCT"));
      case "PIVOT", "UNPIVOT", "SUMMARIZE" -> opens;
      default -> false;
    };
  }

  private void withList(String beforePrevious, String previous, String term) {
    Kind verb = verb(term);
    boolean defines = beforePrevious.equals("AS") || beforePrevious.equals("MATERIALIZED");
    boolean startsCte = previous.equals("(") && defines;
    boolean inParentheses = previous.equals("(") && beforePrevious.equals(")");
    boolean startsMain = in.depth() == baseDepth + (inParentheses ? 1 : 0) && !namesCte(previous);
    if (verb != Kind.OTHER && (startsCte || startsMain)) {
      modifies |= writes(verb);
      kind = startsMain ? verb : kind;
    }
  }

  private static boolean namesCte(String previous) {
    return previous.equals("WITH") || previous.equals("RECURSIVE") || previous.equals(",");
  }

  private static boolean isConstant(String previous, String term) {
    return switch (term) {
      case VALUE -> !previous.equals("FROM"); // There it is a table, under MySQL's ANSI_QUOTES.
      case ",", ")", "+", "-", "*", "/", ":", "NULL", "TRUE", "FALSE", "AS", "FROM" -> true;
      case "(" -> !isName(previous) || previous.equals("SELECT") || previous.equals("VALUES");
      case "DUAL", "SYSIBM", "RDB$DATABASE" -> previous.equals("FROM");
      case "." -> previous.equals("SYSIBM");
      case "SYSDUMMY1" -> previous.equals(".");
      // An alias, or the type of a cast.
      default ->
          isName(term) && (previous.equals("AS") || previous.equals(VALUE) || previous.equals(":"));
    };
  }

  private static boolean isName(String term) {
    return term.length() > 1 || Chars.isWordPart(term.charAt(0));
  }

  private static boolean writes(Kind kind) {
    return kind != Kind.SELECT && kind != Kind.OTHER;
  }

  private static Kind verb(String term) {
    return switch (term) {
      case "SELECT", "VALUES", "TABLE" -> Kind.SELECT;
      case "INSERT", "REPLACE" -> Kind.INSERT;
      case "UPDATE" -> Kind.UPDATE;
      case "DELETE" -> Kind.DELETE;
      case "MERGE" -> Kind.MERGE;
      default -> Kind.OTHER;
    };
  }
}
