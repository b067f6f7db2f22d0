package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a = 'O'Brien' and b = 'secret'",
        "a = 'O'Brien' and b = 'secret' and c = 'D'Arcy'",
        "a = 'the dogs' or secret cats' food'",
        "a = 'the dogs', secret.'",
        "a = 'say ' secret word ' now'",
        "a = 'dogs' secret -- '",
        "a = 'p'@secret -- 1'",
        "a = secret' and b = 'x'",
        "a = \"x, 'secret' and \"b\" = 1",
        "a = \u2018secret\u2019",
        "a = \u2019secret\u2019",
        "a = \u201esecret\u201c",
        "a = \u300csecret\u300d",
        "a = b or c like\u2018secret\u2019",
        "a = \u00a02222",
        "a = b or c in\u202f2222",
        "a = 4111_2222_3333",
        "a = 2222secret or b = 1.5_2222",
        "a = 'O'Brien' and b = 'secret' and c = 'C:\\'"
      })
  void noPartOfAValueShowsEvenFromInvalidSql(String condition) {
    for (Lexicon lexicon : Lexicon.values()) {
      Shape shape = Shape.of("select * from t where " + condition, lexicon);
      Shape batch = new SqlCache<Shape>(lexicon, each -> each).script(List.of(shape, shape));
      for (Shape each : List.of(shape, batch)) {
        assertThat(each.shown())
            .as("%s", lexicon)
            .startsWith("select * from t where a = ")
            .doesNotContain("secret", "Brien", "2222");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | select 'x' a, "b" from t where c > date'2020-01-01' + interval '1' day limit 1 | select ? a, "b" from t where c > date? + interval ? day limit ?
      SQLSERVER | select top 5 a + 1 from [t] where b = "secret" | select top ? a + ? from [t] where b = ?
      MYSQL | select größe, 名前 from t | select größe, 名前 from t
      MYSQL | select _utf8'x' from 2fa | select _utf8? from 2fa
      MYSQL | delete from "t" where "t"."a" = "secret" | delete from "t" where "t"."a" = ?
      GENERIC | select trim(a from "secret") as "b" from "t" | select trim(a from ?) as "b" from "t"
      """)
  void validSqlIsShownWholeApartFromWhatMayBeAString(Lexicon lexicon, String sql, String shown) {
    assertThat(Shape.of(sql, lexicon).shown()).isEqualTo(shown);
  }

  @Test
  void hintsCountOnlyBeforeTheDoubt() {
    String sql = "/*+ query_priority=3 */ values ('C:\\', '/*+ query_priority=99 */')";
    Hints hints = Scan.of(sql, Lexicon.MYSQL).hints;
    assertThat(hints.priority()).isEqualTo(3);
    assertThat(hints.error()).isNull();
  }

  @Test
  void aBatchKeepsWhatItsEntriesHide() {
    Shape doubtful = Shape.of("select 'a\\', ' secret -- '", Lexicon.MYSQL);
    Shape batch =
        new SqlCache<Shape>(Lexicon.MYSQL, shape -> shape)
            .script(List.of(doubtful, Shape.of("select 1", Lexicon.MYSQL)));
    assertThat(batch.shown()).isEqualTo("select ...; select ...");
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
      ALTER ROLE a PASSWORD "secret" | ALTER ROLE a PASSWORD ?
      create or replace user a password secret | create or replace user a password ?
      use b alter login a with password=secret, old_password = old | use b alter login a with password=?, old_password = ?
      select 1; set password for a = password(secret) | select ?; set password for a = password(?)
      alter user a password expire; update t set password = b | alter user a password expire; update t set password = b
      create table a (user int, password text) | create table a (user int, password text)
      select identified from t order by a | select identified from t order by a
      """)
  void aPasswordWrittenAsANameIsHiddenInEveryLexicon(String sql, String shown) {
    for (Lexicon lexicon : Lexicon.values()) {
      assertThat(Shape.of(sql, lexicon).shown()).isEqualTo(shown);
    }
  }
}
