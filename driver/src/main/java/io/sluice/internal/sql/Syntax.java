package io.sluice.internal.sql;

/** A piece of syntax that only some databases have. Each {@link Lexicon} lists its own. */
enum Syntax {
  /** A block comment may hold another. */
  NESTED_COMMENTS,
  /** {@code //} starts a comment. */
  SLASH_COMMENTS,
  /** {@code #} starts a comment, {@code --} does only before a space, and a line feed ends both. */
  HASH_COMMENTS,
  /** A comment that opens with an exclamation mark is code. */
  EXECUTABLE_COMMENTS,

  /** By default, a backslash escapes a quote in a string. */
  BACKSLASH_ESCAPES,
  /** Whether a backslash escapes a quote depends on the server. */
  CONFIGURABLE_ESCAPES,
  /** A backslash escapes a quote in {@code E'…'}. */
  ESCAPE_STRINGS,
  /** {@code $$…$$} is a string. */
  DOLLAR_QUOTES,
  /** {@code $tag$…$tag$} is a string too. */
  DOLLAR_TAGS,
  /** {@code q'[…]'} is a string. */
  DELIMITED_STRINGS,
  /** {@code "…"} is a string. */
  DOUBLE_QUOTED_STRINGS,
  /** {@code "…"} is read as a name, but some servers take it for a string. */
  MAYBE_DOUBLE_QUOTED_STRINGS,
  /** {@code $12.50} is a number. */
  MONEY,

  /** {@code `…`} is a name. */
  BACKTICK_NAMES,
  /** {@code […]} is a name. */
  BRACKET_NAMES,
  /** {@code […]} is a name on some servers, and an array on others. */
  MAYBE_BRACKET_NAMES,
  /** An unquoted name may start with a digit. */
  DIGITS_START_NAMES,
  /** {@code @x} is a variable. */
  AT_VARIABLES,

  /** As in Transact-SQL, a keyword starts the next statement, and BEGIN and END only group. */
  OPTIONAL_SEMICOLONS,
  /** On some servers, a query or a write may follow a command with no semicolon between them. */
  MAYBE_OPTIONAL_SEMICOLONS,
  /** The definition of a routine or a view runs to the end of the text. */
  DEFINITIONS_FILL_TEXT,
  /** BEGIN, DECLARE and a label open a block that runs to the end of the text. */
  PL_SQL,
  /** BEGIN NOT ATOMIC opens a block. Elsewhere BEGIN NOT DEFERRABLE opens a transaction. */
  NOT_ATOMIC_BLOCKS,

  /** SET LOCAL and SET TRANSACTION last until the transaction ends. */
  TRANSACTION_SETTINGS,
  /** LOCK TABLES outlives the transaction, and replaces the table locks that the session had. */
  SESSION_TABLE_LOCKS
}
