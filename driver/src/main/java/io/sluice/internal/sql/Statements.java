package io.sluice.internal.sql;

import java.util.Locale;

/**
 * A cursor over the top-level statements of a text and over each one's terms. A term is a word in
 * upper case, a symbol, {@link #VALUE} or {@link #NAME}.
 */
final class Statements {
  /** A literal or a parameter. A shape does not tell them apart, so nothing else may. */
  static final String VALUE = "?";

  /** A quoted name, or one that is too long for a keyword. */
  static final String NAME = "NAME?";

  /** What follows a statement's last term. */
  static final String END = "";

  private static final int LONGEST_KEYWORD = 40;
  private static final String[] SYMBOLS = new String[128];

  static {
    for (char c = 0; c < SYMBOLS.length; c++) {
      SYMBOLS[c] = String.valueOf(c);
    }
  }

  /** What decides whether a semicolon ends the statement. */
  private enum Context {
    START,
    PLAIN,
    AFTER_BEGIN,
    CREATE_WHAT,
    RULE,
    BODY
  }

  private final String sql;
  private final Lexer lexer;
  private Context context = Context.START;
  private String term = END;
  private String previous = END;
  private boolean exhausted;
  private boolean sawOwnWords;
  private int start;
  private int depth;
  private int blocks;

  Statements(String sql, Lexicon lexicon) {
    this.sql = sql;
    this.lexer = new Lexer(sql, lexicon);
  }

  /** Moves to the first term of the next statement that has one. */
  boolean nextStatement() {
    skipRest();
    while (term.equals(END) && !exhausted) {
      start = lexer.end();
      context = Context.START;
      depth = 0;
      blocks = 0;
      read();
    }
    return !term.equals(END);
  }

  Lexicon lexicon() {
    return lexer.lexicon();
  }

  String term() {
    return term;
  }

  String previous() {
    return previous;
  }

  /** How many parentheses are open after the current term. */
  int depth() {
    return depth;
  }

  /** Moves to the statement's next term and returns it. */
  String next() {
    if (!term.equals(END)) {
      read();
    }
    return term;
  }

  /** Whether the statement is an anonymous block. Known from its second term. */
  boolean inBlock() {
    return context == Context.BODY;
  }

  /** Whether any term so far belongs to Sluice's own SQL. */
  boolean sawOwnWords() {
    return sawOwnWords;
  }

  /** Moves to the statement's end and returns its text as written. */
  String text() {
    skipRest();
    return sql.substring(start, lexer.start()).strip();
  }

  private void skipRest() {
    while (!term.equals(END)) {
      read();
    }
  }

  private void read() {
    Token token = lexer.next();
    while (token == Token.HINT) {
      token = lexer.next();
    }
    exhausted = token == Token.END;
    previous = term;
    term =
        switch (token) {
          case WORD ->
              lexer.end() - lexer.start() > LONGEST_KEYWORD
                  ? NAME
                  : lexer.text().toUpperCase(Locale.ROOT);
          case QUOTED -> NAME;
          case LITERAL -> VALUE;
          case SYMBOL -> symbol(sql.charAt(lexer.start()));
          case HINT, END -> END;
        };
    sawOwnWords |= token == Token.WORD && OwnWords.include(previous, term);
    if (context != Context.PLAIN) {
      followContext();
    }
  }

  private String symbol(char c) {
    if (c == '(') {
      depth++;
    } else if (c == ')') {
      depth--;
    } else if (c == ';' && blocks <= 0 && (context != Context.RULE || depth <= 0)) {
      return END;
    }
    return SYMBOLS[c];
  }

  private void followContext() {
    switch (context) {
      case START ->
          context =
              switch (term) {
                case "BEGIN" -> Context.AFTER_BEGIN;
                case "CREATE" -> Context.CREATE_WHAT;
                default -> Context.PLAIN;
              };
      case AFTER_BEGIN -> {
        context = opensBlock() ? Context.BODY : Context.PLAIN;
        blocks = inBlock() ? 1 : 0;
      }
      case CREATE_WHAT ->
          context =
              switch (term) {
                case "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT" -> Context.BODY;
                case "RULE" -> Context.RULE;
                case "TABLE", "VIEW", "INDEX", "SCHEMA", "TYPE", "AS", "ON" -> Context.PLAIN;
                default -> Context.CREATE_WHAT;
              };
      case BODY -> blocks += blockChange();
      case PLAIN, RULE -> {}
    }
  }

  private boolean opensBlock() {
    return switch (term) {
      case END, "WORK", "TRAN", "TRANSACTION", "ISOLATION", "READ", "DEFERRABLE" -> false;
      case "DEFERRED", "IMMEDIATE", "EXCLUSIVE", "DISTRIBUTED" -> false;
      // MariaDB's BEGIN NOT ATOMIC is a block, PostgreSQL's BEGIN NOT DEFERRABLE is not.
      case "NOT" -> lexer.lexicon() == Lexicon.MYSQL;
      default -> true;
    };
  }

  private int blockChange() {
    boolean afterEnd = previous.equals("END");
    return switch (term) {
      case "BEGIN" -> depth == 0 && !previous.equals(".") ? 1 : 0;
      case "CASE" -> depth == 0 && !afterEnd ? 1 : 0;
      case "END" -> depth == 0 && !previous.equals(".") ? -1 : 0;
      // These were not counted when they opened, since IF and REPEAT are also functions.
      case "IF", "LOOP", "WHILE", "REPEAT", "FOR" -> afterEnd && depth == 0 ? 1 : 0;
      default -> 0;
    };
  }
}
