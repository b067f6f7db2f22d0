package io.sluice.internal.routing;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class TagPatternTest {
  @Property(tries = 2000, seed = "1")
  void itMatchesAsARegularExpressionDoes(
      @ForAll @Chars({'a', 'B', '_', '%'}) @StringLength(min = 1, max = 6) String pattern,
      @ForAll @Chars({'A', 'b', '_'}) @StringLength(max = 6) String tag) {
    assertThat(new TagPattern(pattern).matches(tag))
        .isEqualTo(tag.matches("(?i)" + pattern.replace("%", ".*")));
  }
}
