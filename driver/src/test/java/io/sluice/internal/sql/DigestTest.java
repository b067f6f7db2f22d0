package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users keep digests in their rules. A failure here is a change that would break those rules. */
class DigestTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          select name from customer where id = 17 | 89f5c26c605ac45f
          /* why */ select  name from customer where id = ? | 89f5c26c605ac45f
          SELECT "Größe" FROM t WHERE a = 'x' | ab9a3f36cb3e0571
          """)
  void aDigestIsTheSameInEveryRelease(String sql, String digest) {
    for (Lexicon lexicon : List.of(Lexicon.POSTGRESQL, Lexicon.H2)) {
      assertThat(Shape.of(sql, lexicon).digest().id()).isEqualTo(digest);
    }
  }

  @Test
  void longShapesThatBeginAlikeHaveDigestsOfTheirOwn() {
    String start = "select " + "a, ".repeat(1000);
    Digest one = Shape.of(start + "b", Lexicon.GENERIC).digest();
    Digest other = Shape.of(start + "c", Lexicon.GENERIC).digest();

    assertThat(one.sql()).hasSize(1003).isEqualTo(other.sql());
    assertThat(one.id()).isNotEqualTo(other.id());
  }

  @Test
  void aBulkStatementShowsNothingFromItsFirstValueOn() {
    String rows = ", (1, 'it's secret')".repeat(20_000);
    Digest digest = Shape.of("insert into t values (1, 'a')" + rows, Lexicon.POSTGRESQL).digest();

    assertThat(digest.sql())
        .startsWith("insert into t values (")
        .endsWith("...")
        .hasSizeLessThan(40);
  }

  @Test
  void shapesThatAreCutShortAlikeHaveDigestsOfTheirOwn() {
    Digest one = Shape.of("select a from t where b = 1 connect by c", Lexicon.GENERIC).digest();
    Digest other = Shape.of("select a from t where b = 1 connect by d", Lexicon.GENERIC).digest();

    assertThat(one.sql()).endsWith("...").isEqualTo(other.sql());
    assertThat(one.id()).isNotEqualTo(other.id());
  }
}
