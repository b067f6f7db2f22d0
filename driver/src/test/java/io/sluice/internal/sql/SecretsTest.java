package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value is never shown and never acts as a hint, however the server reads quotes. */
class SecretsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      MYSQL | values ('C:\\', 'secret') | values (... | values (?, ?)
      MYSQL | values ('C:\\', 'secret', 'D:\\') | values (... | values (?, ?, ?)
      MYSQL | values (1, 'O\\'Brien', 'D\\'Arcy') | values (?, ... | values (?, ?, ?)
      MYSQL | a /*!99999 ' */ = 'secret' | a ... | a = ?
      POSTGRESQL | a = 'O\\'Brien secret' and b | a = ... | a = ? and b
      GENERIC | a = 'O\\'Brien secret' and b | a = ... | a = ? and b
      GENERIC | select [user's name] from t where pw='secret' | select [user... | select ? from t where pw=?
      GENERIC | select [a], array['b'], q'[it's secret]' | select [a], array[?], ? | select [a], array[?], ?
      H2 | select "a, 'secret' | select ... | select "a, 'secret'
      """)
  void whatIsShownEndsAtTheDoubtAndRulesSeeTheReadingThatCanRun(
      Lexicon lexicon, String sql, String shown, String text) {
    Shape shape = Shape.of(sql, lexicon);
    assertThat(shape.shown()).isEqualTo(shown);
    assertThat(shape.text()).isEqualTo(text);
    assertThat(shape.otherReading()).isNull();
  }

  @Test
  void hintsCountOnlyBeforeTheDoubt() {
    String sql = "/*+ query_priority=3 */ values ('C:\\', '/*+ query_priority=99 */')";
    Hints hints = new Scan(sql, Lexicon.MYSQL).hints;
    assertThat(hints.priority()).isEqualTo(3);
    assertThat(hints.error()).isNull();
  }

  @Test
  void aBatchKeepsWhatItsEntriesHide() {
    Shape doubtful = Shape.of("select 'a\\', ' secret -- '", Lexicon.MYSQL);
    Shape batch =
        new SqlCache<Shape>(Lexicon.MYSQL, shape -> shape)
            .script(List.of(doubtful, Shape.of("select 1", Lexicon.MYSQL)));
    assertThat(batch.shown()).isEqualTo("select ...; select ?");
    assertThat(batch.otherReading().text()).isEqualTo("select ?, ?; select ?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      alter user a identified by secret replace old account lock | alter user a identified by ? replace ? account lock
      alter user a identified with p by secret; select b | alter user a identified with p by ?; select b
      alter user a identified by se@cret | alter user a identified by ???
      select identified from t order by a | select identified from t order by a
      """)
  void aPasswordWrittenAsANameIsHiddenInEveryLexicon(String sql, String shown) {
    for (Lexicon lexicon : Lexicon.values()) {
      assertThat(Shape.of(sql, lexicon).shown()).isEqualTo(shown);
    }
  }
}
