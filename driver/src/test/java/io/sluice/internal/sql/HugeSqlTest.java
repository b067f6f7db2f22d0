package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** At these sizes, anything worse than linear runs for hours, and recursion overflows. */
@Timeout(120)
class HugeSqlTest {
  private final SqlCache<Shape> cache = new SqlCache<>(Lexicon.POSTGRESQL, shape -> shape);

  @Test
  void readsAHundredMegabytes() {
    String row = ",(1, '" + "x".repeat(92) + "')";
    Shape shape = cache.plain("insert into t values (1)" + row.repeat(1_000_000)).stats();
    assertThat(shape.has(Trait.INSERT_VALUES)).isTrue();
    assertThat(shape.text().length()).isEqualTo(24 + ",(?, ?)".length() * 1_000_000);
  }

  @Test
  void readsDeeplyNestedBracketsAndComments() {
    String brackets = "(".repeat(100_000) + "select a from t" + ")".repeat(100_000);
    Shape shape = cache.plain("/*".repeat(100_000) + " */".repeat(100_000) + brackets).stats();
    assertThat(shape.text().equals(brackets)).isTrue();
    assertThat(shape.kind()).isEqualTo(Kind.SELECT);
    assertThat(ShapeTest.names(shape, "t")).isTrue();
    assertThat(shape.form()).isEqualTo(Shape.Form.OTHER);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(", "'", "\\'", "\\", "$", "$a", "$a ", "/*", "/*!", "/*+*/", "-", ";a", "1e", "a.", "[",
        "[']", "q'", ",(", ",'"
      })
  void readsAnyLongRepetition(String piece) {
    String sql = "delete from t where " + piece.repeat(300_000);
    for (Lexicon lexicon :
        List.of(Lexicon.POSTGRESQL, Lexicon.MYSQL, Lexicon.SQLSERVER, Lexicon.GENERIC)) {
      assertThat(Shape.of(sql, lexicon).kind()).isEqualTo(Kind.DELETE);
    }
  }
}
