package io.sluice.internal.sql;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All the statements that differ only in their literals, comments and white space. Where the quotes
 * are broken or can be read in two ways, a value may pass for code, so only {@link #shown} may be
 * printed.
 */
public final class Shape {
  /** How much a statement can gain from parallelism. */
  public enum Form {
    /** One table, with a WHERE or a LIMIT. */
    POINT,
    JOIN_OR_AGGREGATE,
    OTHER
  }

  private static final Pattern SETS_CONFIG =
      Pattern.compile("(?i)select(?: ?,? ?(?:pg_catalog\\.)?set_config ?\\([^()]*+\\))++ ?;?");

  private final String text;
  private final Scan.Key key;
  private final @Nullable Shape otherReading;
  private final Lexicon lexicon;
  private final Kind kind;

  /** A bit for each trait. Each statement asks for several, and a set would be three loads away. */
  private final int traits;

  // Found on first use. Threads that race find the same.
  private volatile @Nullable String shown;
  private volatile @Nullable Digest digest;
  private volatile @Nullable Form form;
  private volatile @Nullable SessionUse sessionUse;

  Shape(String sql, Scan.Key key) {
    this.text = key.text();
    this.lexicon = key.lexicon();
    this.key = key;
    Scan.Doubt doubt = key.doubt();
    boolean unusual = doubt != null && doubt.unusual();
    this.otherReading = doubt == null || doubt.other() == null ? null : of(doubt.other(), lexicon);
    Classification classification = Classification.of(unusual ? text : sql, lexicon, key.unsure());
    this.kind = classification.kind();
    int bits = 0;
    for (Trait trait : classification.traits()) {
      bits |= bit(trait);
    }
    if (unusual) {
      bits &= ~bit(Trait.MAY_BE_ADMIN); // Sluice's own SQL has only the usual reading.
    }
    if (otherReading != null) {
      bits |= otherReading.traits & (bit(Trait.MANAGED) | bit(Trait.SELECT_FAMILY));
    }
    this.traits = bits;
  }

  @SuppressWarnings("EnumOrdinal") // Never stored.
  private static int bit(Trait trait) {
    return 1 << trait.ordinal();
  }

  /** Reads any text; none is an error. */
  public static Shape of(String sql, Lexicon lexicon) {
    Scan scan = Scan.of(sql, lexicon);
    return new Shape(scan.outline, scan.key);
  }

  /** The text with literals as {@code ?}, comments dropped and white space collapsed. */
  public String text() {
    return text;
  }

  /** The text for people: it ends in {@code ...} where it could go on to reveal a value. */
  public String shown() {
    String found = shown;
    if (found == null) {
      Scan.Doubt doubt = key.doubt();
      found = Redaction.of(doubt == null ? text : doubt.shown(), lexicon, key.broken());
      shown = key.length() <= SqlCache.MAX_LENGTH ? found : null;
    }
    return found;
  }

  public Digest digest() {
    Digest found = digest;
    if (found == null) {
      found =
          key.length() <= SqlCache.MAX_LENGTH
              ? Digest.of(shown().endsWith("...") ? text : shown(), shown())
              : Digest.of(text, shownStart());
      digest = found;
    }
    return found;
  }

  /**
   * For a bulk statement, which is read anew at each run. Finding out whether it is broken would
   * take ten times as long again, so it is taken to be.
   */
  private String shownStart() {
    Scan.Doubt doubt = key.doubt();
    String whole = doubt == null ? text : doubt.shown();
    return Redaction.of(
        whole.substring(0, Math.min(whole.length(), 2 * Digest.LONGEST_SQL)), lexicon, true);
  }

  /** Whether its text, read again, would give the same shape. */
  boolean followsFromText() {
    return !key.broken() && !isInDoubt();
  }

  /** Whether a server's settings decide where one of its literals ends. */
  public boolean isInDoubt() {
    return key.doubt() != null;
  }

  /** What the statement is on a server with the unusual settings, if it can run on both kinds. */
  public @Nullable Shape otherReading() {
    return otherReading;
  }

  public Kind kind() {
    return kind;
  }

  public boolean has(Trait trait) {
    return (traits & bit(trait)) != 0;
  }

  /**
   * Whether it frees a session's lock, or is a SET in the form of a query. Such a statement must
   * work at any time, or the connection would go back to its pool with a lock or a user's settings.
   */
  public boolean restoresSession() {
    return has(Trait.SESSION_UNLOCK)
        || has(Trait.SESSION_UNLOCK_ALL)
        || SETS_CONFIG.matcher(text).matches();
  }

  /**
   * Which of these tables the statement names. A name without a schema matches in any schema. Where
   * the statement cannot be parsed, any identifier of that name counts.
   */
  public Set<String> tablesAmong(Set<String> lowerCaseNames) {
    return Tables.among(lowerCaseNames, text, lexicon);
  }

  public Form form() {
    Form found = form;
    if (found == null) {
      found = Forms.of(text, lexicon);
      form = found;
    }
    return found;
  }

  public SessionUse sessionUse() {
    SessionUse found = sessionUse;
    if (found == null) {
      found = SessionUse.of(text, lexicon, key.unsure() || isInDoubt());
      sessionUse = found;
    }
    return found;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Shape shape && key.equals(shape.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return shown();
  }
}
