package io.sluice.internal.sql;

/**
 * All the statements that differ only in their literals, comments and white space. Nothing here
 * depends on a value that a user typed, and no such value is kept.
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
  private final Lexicon lexicon;
  private final Classification classification;

  Shape(String sql, Lexicon lexicon, Scan.Key key) {
    this.text = key.text();
    this.lexicon = lexicon;
    this.classification = Classification.of(sql, lexicon, key.unsure());
  }

  /** Reads any text; none is an error. */
  public static Shape of(String sql, Lexicon lexicon) {
    return new Shape(sql, lexicon, new Scan(sql, lexicon).key);
  }

  /** The text with literals as {@code ?}, comments dropped and white space collapsed. */
  public String text() {
    return text;
  }

  public Kind kind() {
    return classification.kind();
  }

  public boolean has(Trait trait) {
    return classification.traits().contains(trait);
  }

  /** Whether the statement names this table, which may be qualified by its schema. */
  public boolean mentionsTable(String lowerCaseName) {
    Lexer lexer = new Lexer(text, lexicon);
    while (lexer.next() != Token.END) {
      if (lexer.text().equalsIgnoreCase(lowerCaseName)) {
        return true;
      }
    }
    return false;
  }

  public Form form() {
    return Form.OTHER;
  }

  @Override
  public String toString() {
    return text;
  }
}
