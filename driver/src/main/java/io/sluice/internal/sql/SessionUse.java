package io.sluice.internal.sql;

import static io.sluice.internal.sql.Chars.words;

import java.util.BitSet;
import java.util.Set;

/**
 * How a statement is tied to the database session that runs it. The text alone decides, so anything
 * that is not known to be harmless counts as leaving state.
 *
 * @param leavesState whether it may leave something that outlasts its transaction, such as a
 *     variable, a temporary table, a lock or the value of {@code LAST_INSERT_ID()}
 * @param readsPrevious whether it reads what the previous statement left, as {@code FOUND_ROWS()}
 *     does
 * @param readsSettings whether it reads a variable, the schema or the role of the session
 */
public record SessionUse(boolean leavesState, boolean readsPrevious, boolean readsSettings) {
  private static final Set<String> SETTINGS =
      words("SHOW CURRENT_SETTING CURRENT_SCHEMA CURRENT_USER CURRENT_ROLE DATABASE");
  private static final Set<String> FUNCTIONS_OF_PREVIOUS = words("FOUND_ROWS ROW_COUNT");
  private static final Set<String> VARIABLES_OF_PREVIOUS =
      words("ROWCOUNT ERROR WARNING_COUNT ERROR_COUNT");

  /**
   * Words by which a query writes, draws from a sequence, or leaves a count for the next one. The
   * last six can begin a further statement of SQL Server's, which needs no semicolon.
   */
  private static final Set<String> SIDE_EFFECTS =
      words(
          "INTO INSERT DELETE MERGE NEXTVAL SQL_CALC_FOUND_ROWS SET USE EXEC EXECUTE CREATE DECLARE");

  /** Keywords that may stand before a parenthesis. */
  private static final Set<String> KEYWORDS =
      words(
          """
          ALL AND ANY ARRAY AS BETWEEN BY CASE CUBE DISTINCT ELSE EXCEPT EXISTS FILTER FIRST FROM
          GROUP GROUPING HAVING ILIKE IN INDEX INTERSECT INTERVAL JOIN LATERAL LIKE LIMIT
          MATERIALIZED NEXT NOT OFFSET ON OR OVER ROLLUP ROW SELECT SETS SOME THEN TOP UNION USING
          VALUES WHEN WHERE WITH ZONE""");

  /**
   * Built-in functions with no side effect. {@code pg_backend_pid} and its like are left out: an
   * application that asks for its session's id expects to keep that session.
   */
  private static final Set<String> PURE_FUNCTIONS =
      words(
          """
          ABS AGE ARRAY_AGG ARRAY_LENGTH ARRAY_POSITION ARRAY_TO_STRING ASCII AVG BIT_AND BIT_OR
          BOOL_AND BOOL_OR BTRIM CARDINALITY CAST CEIL CEILING CHAR_LENGTH CHARACTER_LENGTH CHR
          CLOCK_TIMESTAMP COALESCE CONCAT CONCAT_WS CONVERT COUNT CUME_DIST CURDATE CURRENT_DATABASE
          CURRENT_DATE CURRENT_SCHEMA CURRENT_SETTING CURRENT_TIMESTAMP CURRENT_USER DATABASE DATE
          DATE_ADD DATE_FORMAT DATE_PART DATE_SUB DATE_TRUNC DATEADD DATEDIFF DAY DECODE DENSE_RANK
          ENCODE EVERY EXP EXTRACT FIRST_VALUE FLOOR FORMAT FROM_UNIXTIME GENERATE_SERIES GREATEST
          GROUP_CONCAT HEX HOUR IF IFNULL INITCAP INSTR ISNULL JSON_AGG JSON_ARRAY JSON_ARRAYAGG
          JSON_BUILD_ARRAY JSON_BUILD_OBJECT JSON_EXTRACT JSON_OBJECT JSON_UNQUOTE JSON_VALUE
          JSONB_AGG JSONB_ARRAY_ELEMENTS JSONB_BUILD_ARRAY JSONB_BUILD_OBJECT JSONB_EXTRACT_PATH_TEXT
          LAG LAST_VALUE LEAD LEAST LEFT LENGTH LISTAGG LN LOCALTIMESTAMP LOCATE LOG LOWER LPAD LTRIM
          MAX MD5 MIN MINUTE MOD MONTH NOW NTILE NULLIF NVL OCTET_LENGTH PERCENT_RANK
          PERCENTILE_CONT PERCENTILE_DISC PG_SLEEP POSITION POW POWER QUARTER RANDOM RANK
          REGEXP_LIKE REGEXP_REPLACE REPEAT REPLACE REVERSE RIGHT ROUND ROW_NUMBER ROW_TO_JSON RPAD
          RTRIM SECOND SIGN SLEEP SPLIT_PART SQRT STDDEV STDDEV_POP STDDEV_SAMP STR_TO_DATE
          STRING_AGG STRING_TO_ARRAY STRPOS SUBSTR SUBSTRING SUM SYSTEM_RANGE TIMESTAMPADD
          TIMESTAMPDIFF TO_CHAR TO_DATE TO_JSON TO_JSONB TO_NUMBER TO_TIMESTAMP TO_TSQUERY
          TO_TSVECTOR TRANSLATE TRIM TRUNC UNIX_TIMESTAMP UNNEST UPPER USER VAR_POP VAR_SAMP
          VARIANCE VERSION WEEK YEAR""");

  static SessionUse of(String shape, Lexicon lexicon, boolean inDoubt) {
    boolean leavesState = inDoubt;
    Statements in = new Statements(shape, lexicon);
    while (!leavesState && in.nextStatement()) {
      leavesState = !isHarmless(in);
    }
    boolean readsPrevious = false;
    boolean readsSettings = false;
    boolean hasVariables = false;
    in = new Statements(shape, lexicon);
    while (in.nextStatement()) {
      for (String term = in.term(); !term.equals(Statements.END); term = in.next()) {
        hasVariables |= term.equals("@") && lexicon.has(Syntax.AT_VARIABLES);
        readsSettings |= hasVariables || SETTINGS.contains(term);
        readsPrevious |=
            (term.equals("(") && FUNCTIONS_OF_PREVIOUS.contains(in.previous()))
                || (hasVariables && VARIABLES_OF_PREVIOUS.contains(term));
      }
    }
    return new SessionUse(leavesState, readsPrevious, readsSettings);
  }

  private static boolean isHarmless(Statements in) {
    return switch (in.term()) {
      case "SELECT", "WITH", "VALUES", "TABLE", "(", "SHOW", "COMMIT", "ROLLBACK" -> onlyReads(in);
      // MySQL's SET LOCAL is for the session, and its SET TRANSACTION for the next transaction.
      case "SET" ->
          in.lexicon().has(Syntax.TRANSACTION_SETTINGS)
              && (in.next().equals("LOCAL") || in.term().equals("TRANSACTION"));
      default -> false;
    };
  }

  private static boolean onlyReads(Statements in) {
    BitSet setConfigAtDepth = new BitSet();
    // The two terms before the previous one.
    String second = Statements.END;
    String third = Statements.END;
    for (String term = in.term(); !term.equals(Statements.END); term = in.next()) {
      String previous = in.previous();
      int depth = Math.max(0, in.depth());
      if (term.equals("(") && previous.equals("SET_CONFIG")) {
        setConfigAtDepth.set(depth);
      } else if (term.equals(")") && setConfigAtDepth.get(depth + 1)) {
        setConfigAtDepth.clear(depth + 1);
        if (!previous.equals("TRUE") || !second.equals(",")) {
          return false;
        }
      } else if (term.equals("(")
          ? mayCallImpure(third, second, previous)
          : writes(previous, term)) {
        return false;
      }
      third = second;
      second = previous;
    }
    return true;
  }

  private static boolean writes(String previous, String term) {
    return switch (term) {
      case "UPDATE" -> !previous.equals("FOR") && !previous.equals("KEY");

      case "=" -> previous.equals(":");
      case "VALUE" -> previous.equals("NEXT");
      default -> SIDE_EFFECTS.contains(term);
    };
  }

  /** Takes the three terms before an opening parenthesis. */
  static boolean mayCallImpure(String third, String second, String name) {
    if (name.isEmpty() || !Chars.isWordPart(name.charAt(0))) {
      return name.equals(Statements.VALUE); // A function's name, under MySQL's ANSI_QUOTES.
    }
    return switch (second) {
      case "AS", "WITH", "RECURSIVE" -> false; // An alias with its columns, or a type.
      case ":" -> !third.equals(":");
      case "." -> !third.equals("PG_CATALOG") || !PURE_FUNCTIONS.contains(name);
      default -> !KEYWORDS.contains(name) && !PURE_FUNCTIONS.contains(name);
    };
  }
}
