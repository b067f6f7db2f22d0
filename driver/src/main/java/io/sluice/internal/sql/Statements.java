package io.sluice.internal.sql;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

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

  private final String sql;
  private final Lexer lexer;
  private @Nullable Batch batch;
  private Blocks blocks;
  private String first = END;
  private String term = END;
  private String previous = END;

  /** The next statement's first term, if it was read because no semicolon came before it. */
  private @Nullable String pending;

  private boolean exhausted;
  private boolean sawOwnWords;
  private int statementStart;
  private int depth;

  /** Finds the statements that the database will run. */
  Statements(String sql, Lexicon lexicon) {
    this.sql = sql;
    this.lexer = new Lexer(sql, lexicon);
    this.blocks = new Blocks(lexicon);
    if (lexicon.has(Syntax.OPTIONAL_SEMICOLONS) || lexicon.has(Syntax.MAYBE_OPTIONAL_SEMICOLONS)) {
      batch = new Batch(lexicon.has(Syntax.OPTIONAL_SEMICOLONS));
    }
  }

  /** Ends statements at semicolons alone, so that joining them by semicolons changes nothing. */
  static Statements atSemicolons(String sql, Lexicon lexicon) {
    Statements statements = new Statements(sql, lexicon);
    statements.batch = null;
    return statements;
  }

  /** Moves to the first term of the next statement that has one. */
  boolean nextStatement() {
    skipRest();
    while (term.equals(END) && !exhausted) {
      statementStart = pending == null ? lexer.end() : lexer.start();
      blocks = new Blocks(lexer.lexicon());
      if (batch != null) {
        batch.startStatement();
      }
      depth = 0;
      read();
      first = term;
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

  /** Where the term starts in the text. */
  int start() {
    return lexer.start();
  }

  int end() {
    return lexer.end();
  }

  /** How many parentheses are open after the current term. */
  int depth() {
    return depth;
  }

  /** Moves to the statement's next term and returns it. */
  String next() {
    if (!term.equals(END)) {
      read();
      sawOwnWords = sawOwnWords || AdminKeywords.include(first, previous, term);
    }
    return term;
  }

  Blocks blocks() {
    return blocks;
  }

  /** Whether any term so far belongs to Sluice's own SQL. */
  boolean sawOwnWords() {
    return sawOwnWords;
  }

  /** Moves to the statement's end and returns its text as written. */
  String text() {
    skipRest();
    return sql.substring(statementStart, lexer.start()).strip();
  }

  private void skipRest() {
    while (!term.equals(END)) {
      next();
    }
  }

  private void read() {
    previous = term;
    term = pending == null ? nextTerm() : pending;
    pending = null;
    if (batch != null && depth <= 0 && !blocks.inBody() && batch.endsBefore(previous, term)) {
      pending = term;
      term = END;
    }
    blocks.follow(previous, term, depth);
  }

  private String nextTerm() {
    Token token = lexer.nextCode();
    exhausted = token == Token.END;
    return switch (token) {
      case WORD ->
          lexer.end() - lexer.start() > LONGEST_KEYWORD
              ? NAME
              : lexer.text().toUpperCase(Locale.ROOT);
      case QUOTED -> NAME;
      case LITERAL -> VALUE;
      case SYMBOL -> symbol(sql.charAt(lexer.start()));
      case HINT, END -> END;
    };
  }

  private String symbol(char c) {
    if (c == '(') {
      depth++;
    } else if (c == ')') {
      depth--;
    } else if (c == ';' && !blocks.holdSemicolon(depth)) {
      return END;
    }
    return SYMBOLS[c];
  }
}
