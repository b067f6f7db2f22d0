package io.sluice.internal.sql;

import static io.sluice.internal.sql.Syntax.AT_VARIABLES;
import static io.sluice.internal.sql.Syntax.BACKSLASH_ESCAPES;
import static io.sluice.internal.sql.Syntax.BACKTICK_NAMES;
import static io.sluice.internal.sql.Syntax.BRACKET_NAMES;
import static io.sluice.internal.sql.Syntax.CONFIGURABLE_ESCAPES;
import static io.sluice.internal.sql.Syntax.DEFINITIONS_FILL_TEXT;
import static io.sluice.internal.sql.Syntax.DELIMITED_STRINGS;
import static io.sluice.internal.sql.Syntax.DIGITS_START_NAMES;
import static io.sluice.internal.sql.Syntax.DOLLAR_QUOTES;
import static io.sluice.internal.sql.Syntax.DOLLAR_TAGS;
import static io.sluice.internal.sql.Syntax.DOUBLE_QUOTED_STRINGS;
import static io.sluice.internal.sql.Syntax.ESCAPE_STRINGS;
import static io.sluice.internal.sql.Syntax.EXECUTABLE_COMMENTS;
import static io.sluice.internal.sql.Syntax.HASH_COMMENTS;
import static io.sluice.internal.sql.Syntax.MAYBE_BRACKET_NAMES;
import static io.sluice.internal.sql.Syntax.MAYBE_DOUBLE_QUOTED_STRINGS;
import static io.sluice.internal.sql.Syntax.MAYBE_OPTIONAL_SEMICOLONS;
import static io.sluice.internal.sql.Syntax.MONEY;
import static io.sluice.internal.sql.Syntax.NESTED_COMMENTS;
import static io.sluice.internal.sql.Syntax.NOT_ATOMIC_BLOCKS;
import static io.sluice.internal.sql.Syntax.OPTIONAL_SEMICOLONS;
import static io.sluice.internal.sql.Syntax.PL_SQL;
import static io.sluice.internal.sql.Syntax.SESSION_TABLE_LOCKS;
import static io.sluice.internal.sql.Syntax.SLASH_COMMENTS;
import static io.sluice.internal.sql.Syntax.TRANSACTION_SETTINGS;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/**
 * How a family of databases quotes, comments, ends a statement and takes a lock. The rest of this
 * package asks for a piece of {@link Syntax}, and never for a database by name.
 */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes after the constructor.
public enum Lexicon {
  POSTGRESQL(
      Vocabulary.POSTGRESQL,
      NESTED_COMMENTS,
      CONFIGURABLE_ESCAPES,
      ESCAPE_STRINGS,
      DOLLAR_QUOTES,
      DOLLAR_TAGS,
      TRANSACTION_SETTINGS),

  MYSQL(
      Vocabulary.MYSQL,
      HASH_COMMENTS,
      EXECUTABLE_COMMENTS,
      BACKSLASH_ESCAPES,
      CONFIGURABLE_ESCAPES,
      DOUBLE_QUOTED_STRINGS,
      BACKTICK_NAMES,
      DIGITS_START_NAMES,
      AT_VARIABLES,
      NOT_ATOMIC_BLOCKS,
      SESSION_TABLE_LOCKS),

  /** Any session can turn this mode on, so {@link Scan#of} picks it for each text. */
  MYSQL_ANSI_QUOTES(MYSQL, DOUBLE_QUOTED_STRINGS, MAYBE_DOUBLE_QUOTED_STRINGS),

  H2(Vocabulary.NONE, NESTED_COMMENTS, SLASH_COMMENTS, DOLLAR_QUOTES, BACKTICK_NAMES, AT_VARIABLES),

  SQLSERVER(
      Vocabulary.SQLSERVER,
      NESTED_COMMENTS,
      MAYBE_DOUBLE_QUOTED_STRINGS, // With SET QUOTED_IDENTIFIER OFF.
      MONEY,
      BRACKET_NAMES,
      AT_VARIABLES,
      OPTIONAL_SEMICOLONS,
      DEFINITIONS_FILL_TEXT),

  ORACLE(Vocabulary.ORACLE, DELIMITED_STRINGS, DEFINITIONS_FILL_TEXT, PL_SQL),

  GENERIC(
      Vocabulary.ALL_LOCKS,
      CONFIGURABLE_ESCAPES,
      DOLLAR_QUOTES,
      DOLLAR_TAGS,
      DELIMITED_STRINGS,
      MAYBE_DOUBLE_QUOTED_STRINGS,
      BACKTICK_NAMES,
      MAYBE_BRACKET_NAMES,
      AT_VARIABLES,
      MAYBE_OPTIONAL_SEMICOLONS);

  final Vocabulary vocabulary;
  private final Set<Syntax> syntax = EnumSet.noneOf(Syntax.class);

  Lexicon(Vocabulary vocabulary, Syntax... syntax) {
    this.vocabulary = vocabulary;
    Collections.addAll(this.syntax, syntax);
  }

  Lexicon(Lexicon base, Syntax without, Syntax with) {
    this(base.vocabulary, with);
    syntax.addAll(base.syntax);
    syntax.remove(without);
  }

  boolean has(Syntax piece) {
    return syntax.contains(piece);
  }
}
