package io.sluice.internal.sql;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a text that differs from a recent one only in its literals, without scanning it and
 * without allocating. A cheap fingerprint picks one earlier text; what lies between the literals is
 * compared with it, and the lexer reads only the literals.
 *
 * <p>The tables have a fixed size and no lock: a template is immutable, and a lost write is a miss.
 */
final class Templates<V> {
  /** The longest text that is remembered. */
  static final int MAX_LENGTH = 16 * 1024;

  private static final int SHORT_LENGTH = 1024;

  /** Before it was vectorised, {@code regionMatches} took twice as long as a plain loop. */
  private static final boolean FAST_REGION_MATCHES = Runtime.version().feature() >= 21;

  private static final int[] WEIGHTS = new int[256];

  static {
    for (char c = 0; c < WEIGHTS.length; c++) {
      WEIGHTS[c] = Chars.isDigit(c) ? 0 : Integer.reverse(c * 0x9E3779B9) * 0x85EBCA6B;
    }
  }

  private final Lexicon lexicon;
  private final @Nullable Template<V>[] shortTexts = table(2048);
  private final @Nullable Template<V>[] longTexts = table(128);

  Templates(Lexicon lexicon) {
    this.lexicon = lexicon;
  }

  @Nullable V get(String sql) {
    if (sql.length() <= SHORT_LENGTH) {
      return match(shortTexts, fingerprint(sql), sql);
    }
    if (sql.length() > MAX_LENGTH) {
      return null;
    }
    // A long text's fingerprint takes microseconds, and its length often finds it as well.
    V value = match(longTexts, sql.length(), sql);
    return value != null ? value : match(longTexts, fingerprint(sql), sql);
  }

  /**
   * Remembers a text.
   *
   * @param literals the start and end of each literal that another text may replace
   */
  void put(String sql, int[] literals, V value) {
    Template<V> template = new Template<>(sql, literals, value);
    if (sql.length() <= SHORT_LENGTH) {
      shortTexts[slot(shortTexts, fingerprint(sql))] = template;
    } else if (sql.length() <= MAX_LENGTH) {
      longTexts[slot(longTexts, sql.length())] = template;
      longTexts[slot(longTexts, fingerprint(sql))] = template;
    }
  }

  void clear() {
    Arrays.fill(shortTexts, null);
    Arrays.fill(longTexts, null);
  }

  private @Nullable V match(@Nullable Template<V>[] table, int hash, String sql) {
    Template<V> template = table[slot(table, hash)];
    return template != null && template.matches(sql, lexicon) ? template.value : null;
  }

  private static int slot(@Nullable Object[] table, int hash) {
    return ((hash * 0x9E3779B9) >>> 16) & (table.length - 1);
  }

  /**
   * Hashes all but digits and quoted text. A wrong guess costs only a miss. It is a plain sum so
   * that the inner loop has no branch and no chain of multiplications.
   */
  private static int fingerprint(String sql) {
    int hash = 0;
    int from = 0;
    do {
      int quote = sql.indexOf('\'', from);
      int to = quote < 0 ? sql.length() : quote;
      for (int i = from; i < to; i++) {
        hash += WEIGHTS[sql.charAt(i) & 0xff];
      }
      from = quote < 0 ? 0 : sql.indexOf('\'', quote + 1) + 1;
    } while (from > 0);
    return hash;
  }

  @SuppressWarnings("unchecked")
  private static <V> @Nullable Template<V>[] table(int size) {
    return (Template<V>[]) new Template<?>[size];
  }

  private static final class Template<V> {
    private final String sample;
    private final int[] literals;
    private final V value;

    Template(String sample, int[] literals, V value) {
      this.sample = sample;
      this.literals = literals;
      this.value = value;
    }

    boolean matches(String sql, Lexicon lexicon) {
      if (sample.equals(sql)) {
        return true;
      }
      int inSample = 0;
      int inSql = 0;
      for (int i = 0; i < literals.length; i += 2) {
        int code = literals[i] - inSample;
        int start = inSql + code;
        if (start >= sql.length()
            || !sameCode(sql, inSql, inSample, code)
            || !startAlike(sql.charAt(start), sample.charAt(literals[i]))) {
          return false;
        }
        inSample = literals[i + 1];
        inSql = Lexer.endOfLiteral(sql, lexicon, start);
        if (inSql == TokenEnds.NONE) {
          return false;
        }
      }
      int rest = sample.length() - inSample;
      return sql.length() - inSql == rest && sameCode(sql, inSql, inSample, rest);
    }

    private boolean sameCode(String sql, int inSql, int inSample, int length) {
      if (FAST_REGION_MATCHES) {
        return sql.regionMatches(inSql, sample, inSample, length);
      }
      for (int i = 0; i < length; i++) {
        if (sql.charAt(inSql + i) != sample.charAt(inSample + i)) {
          return false;
        }
      }
      return true;
    }

    /** Another kind of literal could merge with the token before it: {@code select'a'}. */
    private static boolean startAlike(char a, char b) {
      return a == b || (Chars.isDigit(a) && Chars.isDigit(b));
    }
  }
}
