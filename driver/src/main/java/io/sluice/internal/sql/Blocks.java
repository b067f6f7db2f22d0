package io.sluice.internal.sql;

import static io.sluice.internal.sql.Statements.END;
import static io.sluice.internal.sql.Syntax.DEFINITIONS_FILL_TEXT;
import static io.sluice.internal.sql.Syntax.NOT_ATOMIC_BLOCKS;
import static io.sluice.internal.sql.Syntax.OPTIONAL_SEMICOLONS;
import static io.sluice.internal.sql.Syntax.PL_SQL;

/** Follows one statement into blocks and routine bodies, in which a semicolon does not end it. */
final class Blocks {
  private enum Context {
    START,
    PLAIN,
    AFTER_BEGIN,
    AFTER_WITH,
    TRANSACTION,
    CREATE_WHAT,
    RULE,
    /** It ends at a semicolon outside all BEGIN and END. */
    BODY,
    REST_OF_TEXT
  }

  private final Lexicon lexicon;
  private Context context = Context.START;
  private int open;

  Blocks(Lexicon lexicon) {
    this.lexicon = lexicon;
  }

  /** Whether the statement is or defines procedural code. Known from a block's second term. */
  boolean inBody() {
    return context == Context.BODY || context == Context.REST_OF_TEXT;
  }

  /** Whether the statement is a BEGIN that opens a transaction. Known from its second term. */
  boolean beginsTransaction() {
    return context == Context.TRANSACTION;
  }

  /** Whether a semicolon here, inside this many parentheses, belongs to the statement. */
  boolean holdSemicolon(int depth) {
    return open > 0 || context == Context.REST_OF_TEXT || (context == Context.RULE && depth > 0);
  }

  /** Must see each term, and the statement's end. */
  void follow(String previous, String term, int depth) {
    switch (context) {
      case START -> context = first(term);
      case AFTER_BEGIN -> {
        context = afterBegin(term);
        open = inBody() ? 1 : 0;
      }
      case AFTER_WITH -> {
        boolean declares = term.equals("FUNCTION") || term.equals("PROCEDURE");
        context = declares ? Context.REST_OF_TEXT : Context.PLAIN;
      }
      case CREATE_WHAT ->
          context = lexicon.has(DEFINITIONS_FILL_TEXT) ? fillsText(term) : created(term);
      case BODY -> open += depth == 0 ? change(previous, term) : 0;
      case PLAIN, TRANSACTION, RULE, REST_OF_TEXT -> {}
    }
  }

  private Context first(String term) {
    boolean plSql = lexicon.has(PL_SQL);
    return switch (term) {
      case "BEGIN" -> plSql ? Context.REST_OF_TEXT : Context.AFTER_BEGIN;
      case "DECLARE", "<" -> plSql ? Context.REST_OF_TEXT : Context.PLAIN;
      case "WITH" -> plSql ? Context.AFTER_WITH : Context.PLAIN;
      case "CREATE" -> Context.CREATE_WHAT;
      case "ALTER" -> lexicon.has(DEFINITIONS_FILL_TEXT) ? Context.CREATE_WHAT : Context.PLAIN;
      default -> Context.PLAIN;
    };
  }

  private Context afterBegin(String term) {
    if (term.equals("TRAN") || term.equals("TRANSACTION") || term.equals("DISTRIBUTED")) {
      return Context.TRANSACTION;
    } else if (lexicon.has(OPTIONAL_SEMICOLONS)) {
      return Context.PLAIN;
    }
    return switch (term) {
      case END, "WORK", "ISOLATION", "READ", "DEFERRABLE" -> Context.TRANSACTION;
      case "DEFERRED", "IMMEDIATE", "EXCLUSIVE" -> Context.TRANSACTION; // SQLite's.
      case "PESSIMISTIC", "OPTIMISTIC", "PRIORITY" -> Context.TRANSACTION; // TiDB's, CockroachDB's.
      case "NOT" -> lexicon.has(NOT_ATOMIC_BLOCKS) ? Context.BODY : Context.TRANSACTION;
      default -> Context.BODY;
    };
  }

  private static Context created(String term) {
    return switch (term) {
      case "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT" -> Context.BODY;
      case "RULE" -> Context.RULE;
      case "TABLE", "VIEW", "INDEX", "SCHEMA", "TYPE", "AS", "ON" -> Context.PLAIN;
      default -> Context.CREATE_WHAT;
    };
  }

  private Context fillsText(String term) {
    return switch (term) {
      case "OR", "REPLACE", "ALTER", "EDITIONABLE", "NONEDITIONABLE" -> Context.CREATE_WHAT;
      case "FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "VIEW", "PACKAGE" -> Context.REST_OF_TEXT;
      case "TYPE" -> lexicon.has(PL_SQL) ? Context.REST_OF_TEXT : Context.PLAIN;
      default -> Context.PLAIN;
    };
  }

  private static int change(String previous, String term) {
    boolean afterEnd = previous.equals("END");
    return switch (term) {
      case "BEGIN" -> previous.equals(".") ? 0 : 1;
      case "CASE" -> afterEnd ? 0 : 1;
      case "END" -> previous.equals(".") ? 0 : -1;
      // These were not counted when they opened, since IF and REPEAT are also functions.
      case "IF", "LOOP", "WHILE", "REPEAT", "FOR" -> afterEnd ? 1 : 0;
      default -> 0;
    };
  }
}
