package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class LiteralsTest {
  @Test
  void readsNumbersDatesAndTextsInTheirOrder() {
    assertThat(
            Literals.of("select 1.5, 'a b', t2.c from t2 where d > '2024-02-29 10:00'", Lexicon.H2))
        .containsExactly(1.5, "a b", LocalDate.of(2024, 2, 29));
  }

  @Test
  void takesAnyTextThatOnlyLooksLikeADateOrANumber() {
    assertThat(Literals.of("select '0000-00-00', '9999-99-99', 1e999, '", Lexicon.H2)).hasSize(4);
  }
}
