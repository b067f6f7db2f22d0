package io.sluice.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * All the statements that differ only in their literals, comments and white space. Where the quotes
 * can be read in two ways, a value may pass for code, so only {@link #shown} may be printed.
 */
public final class Shape {
  /** How much a statement can gain from parallelism. */
  public enum Form {
    /** One table, with a WHERE or a LIMIT. */
    POINT,
    JOIN_OR_AGGREGATE,
    OTHER
  }

  private final String text;
  private final Scan.Key key;
  private final String shown;
  private final @Nullable Shape otherReading;
  private final Lexicon lexicon;
  private final Kind kind;

  /** A bit for each trait. Each statement asks for several, and a set would be three loads away. */
  private final int traits;

  // Found on first use. Threads that race find the same.
  private volatile @Nullable Tables tables;
  private volatile @Nullable Form form;
  private volatile @Nullable SessionUse sessionUse;

  Shape(String sql, Lexicon lexicon, Scan.Key key) {
    this.text = key.text();
    this.lexicon = lexicon;
    this.key = key;
    Scan.Doubt doubt = key.doubt();
    boolean unusual = doubt != null && doubt.unusual();
    this.shown = doubt == null ? text : doubt.shown();
    this.otherReading = doubt == null || doubt.other() == null ? null : of(doubt.other(), lexicon);
    Classification classification = Classification.of(unusual ? text : sql, lexicon, key.unsure());
    this.kind = classification.kind();
    int bits = 0;
    for (Trait trait : classification.traits()) {
      bits |= bit(trait);
    }
    if (unusual) {
      bits &= ~bit(Trait.MAY_BE_OWN); // Sluice's own SQL has only the usual reading.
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
    Scan scan = new Scan(sql, lexicon);
    return new Shape(scan.outline, lexicon, scan.key);
  }

  /** The text with literals as {@code ?}, comments dropped and white space collapsed. */
  public String text() {
    return text;
  }

  /** The text for people: it ends in {@code ...} where it could go on to reveal a value. */
  public String shown() {
    return shown;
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
   * Whether the statement names this table. A name without a schema matches in any schema. Where
   * the statement cannot be parsed, any identifier of that name counts.
   */
  public boolean mentionsTable(String lowerCaseName) {
    if (!Tables.isIdentifierIn(text, lexicon, lowerCaseName)) {
      return false;
    }
    Tables found = tables;
    if (found == null) {
      found = Tables.of(text, lexicon);
      tables = found;
    }
    return found.mayInclude(lowerCaseName);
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
    return other instanceof Shape shape && lexicon == shape.lexicon && key.equals(shape.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return shown;
  }
}
