package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LikePatternTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      %GROUP  by% | select a from t group BY a | true
      select | select a | false
      s_l%t | select | true
      a\\_b | a_b | true
      a\\_b | axb | false
      100\\% | 1000 | false
      a\\ | a\\ | true
      É_ | é😀 | true
      % | ~~ | true
      """)
  void matchesAsSqlDoesIgnoringCase(String pattern, String text, boolean matches) {
    assertThat(LikePattern.of(pattern).matches(text)).isEqualTo(matches);
    assertThat(LikePattern.of(pattern)).hasToString(pattern);
  }

  @Property(seed = "1", tries = 2000)
  void manyAtOnceAgreeWithRegularExpressions(
      @ForAll("patterns") List<String> patterns, @ForAll("texts") String text) {
    BitSet found = new LikeSet(patterns.stream().map(LikePattern::of).toList()).matching(text);
    for (int i = 0; i < patterns.size(); i++) {
      String expression = "(?i)" + patterns.get(i).replace("_", ".").replace("%", ".*");
      assertThat(found.get(i)).as(patterns.get(i)).isEqualTo(text.matches(expression));
    }
  }

  @Provide
  Arbitrary<List<String>> patterns() {
    return Arbitraries.strings().withChars("aB%_").ofMaxLength(7).list().ofMaxSize(8);
  }

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.strings().withChars("ab").ofMaxLength(9);
  }

  @Test
  @Timeout(120)
  void doesNotBacktrack() {
    LikePattern pattern = LikePattern.of("%a_".repeat(100) + "%b%");
    assertThat(pattern.matches("a".repeat(2_000_000))).isFalse();
    assertThat(pattern.matches("a".repeat(2_000_000) + "b")).isTrue();
  }
}
