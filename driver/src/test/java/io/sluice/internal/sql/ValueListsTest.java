package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shortcut through a long text's lists finds all that the lexer would. */
class ValueListsTest {
  private static final String PADDING = " ".repeat(Templates.MAX_LENGTH + 1);
  private static final String ROWS = ",\n  (-1.5, 'it''s; (select', NULL, ?, false)".repeat(1_000);

  @Test
  void rowsKeepTheirShapeAndStayOutOfTheOutline() {
    Scan scan = Scan.of("insert into t values (1)" + ROWS, Lexicon.POSTGRESQL);
    assertThat(scan.key.text())
        .isEqualTo("insert into t values (?)" + ", (?, ?, NULL, ?, false)".repeat(1_000));
    assertThat(scan.outline.length()).isLessThan(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ; insert into u values (1) | MULTI
      , ((select 1)) | ETL
      , (1, pg_advisory_lock(1)) | SESSION_LOCK
      , (nullif(1, get_lock(1))) | TRIES_SESSION_LOCK
      """)
  void codeAmongTheRowsIsFound(String code, Trait trait) {
    String head = "insert into t values (1)" + ROWS;
    for (Lexicon lexicon :
        List.of(
            Lexicon.GENERIC,
            trait == Trait.TRIES_SESSION_LOCK ? Lexicon.MYSQL : Lexicon.POSTGRESQL)) {
      assertThat(Shape.of(head + ROWS, lexicon).has(trait)).isFalse();
      assertThat(Shape.of(head + code + ROWS, lexicon).has(trait)).isTrue();
    }
  }

  @Test
  void aHintAmongTheRowsIsFound() {
    String sql = "values (1)" + ROWS + ", (/*+ query_priority=3 */ 1)" + ROWS;
    assertThat(Scan.of(sql, Lexicon.H2).hints.priority()).isEqualTo(3);
  }

  @Test
  void theVerbAfterAListIsFoundAtItsDepth() {
    String sql = "with a as (values ((1" + ROWS + "))), b as (select 1) delete from t";
    assertThat(Shape.of(sql, Lexicon.POSTGRESQL).kind()).isEqualTo(Kind.DELETE);
    String closed = "with a as (values ((1" + ROWS + ")), (2), (3)) delete from t";
    assertThat(Shape.of(closed, Lexicon.POSTGRESQL).kind()).isEqualTo(Kind.DELETE);
  }

  @Property(seed = "1")
  void aTextReadsAlikeWithAndWithoutTheShortcut(
      @ForAll Lexicon lexicon, @ForAll("texts") String sql) {
    assertReadAlikeWhenLong(sql, lexicon);
  }

  @Provide
  Arbitrary<String> texts() {
    String values =
        ", |,|, |(|)|, (|), |1|-2|3.5|'a'|'b'',c'|?|null|TRUE|\n |, 1234567890123456789";
    String others =
        "select |with a as |delete |;|'|\\'|\"|[|]|/*!|/*+|*/|--|-|.|e|x|$$|identified by |я";
    return Arbitraries.frequencyOf(
            Tuple.of(9, Arbitraries.of(values.split("\\|", -1))),
            Tuple.of(1, Arbitraries.of(others.split("\\|", -1))))
        .list()
        .ofMaxSize(80)
        .map(parts -> String.join("", parts));
  }

  /** A short text is read by the lexer alone, and white space in front makes it a long one. */
  static void assertReadAlikeWhenLong(String sql, Lexicon lexicon) {
    assertThat(findings(PADDING + sql, lexicon)).isEqualTo(findings(sql, lexicon));
  }

  private static List<Object> findings(String sql, Lexicon lexicon) {
    Scan scan = Scan.of(sql, lexicon);
    Shape shape = new Shape(scan.outline, scan.key);
    return List.of(scan.key, scan.hints, shape.kind(), ShapeTest.traitsOf(shape));
  }
}
