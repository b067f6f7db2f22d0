package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlCacheTest {
  private final SqlCache<Shape> cache = new SqlCache<>(Lexicon.POSTGRESQL, shape -> shape);

  @Test
  void bothPathsShareOneReadPerShape() {
    ParsedSql<Shape> read = cache.prepared("select a from t where id = ?");
    assertThat(cache.prepared("select a from t where id = ?")).isSameAs(read);
    assertThat(cache.plain("select a from t where id = 1")).isSameAs(read);
    assertThat(cache.plain("select a from t where id = -20")).isSameAs(read);
    assertThat(cache.plain("select /*+ SeqScan(t) */ a\nfrom t where id = 'x'")).isSameAs(read);
    assertThat(cache.values()).containsExactly(read.stats());
  }

  @Test
  void hintsBelongToTheTextAndNotTheShape() {
    ParsedSql<Shape> low = cache.plain("/*+ query_priority=1 */ select a from t");
    ParsedSql<Shape> high = cache.plain("/*+ query_priority=2 */ select a from t");
    assertThat(high.stats()).isSameAs(low.stats());
    assertThat(List.of(low.hints().priority(), high.hints().priority())).containsExactly(1, 2);
  }

  @Test
  void aSafeTextNeverVouchesForOneThatMayHideAStatement() {
    assertThat(cache.plain("select 'a', 'b'").stats().has(Trait.EXPLAINABLE)).isTrue();
    assertThat(cache.plain("select 'a\\', '; drop table t --'").stats().has(Trait.EXPLAINABLE))
        .isFalse();
    assertThat(cache.plain("select 'a', 'b'").stats().has(Trait.EXPLAINABLE)).isTrue();
  }

  @Test
  void clearForgetsEveryShape() {
    Shape before = cache.prepared("select 1").stats();
    cache.plain("select 1");
    cache.clear();
    assertThat(cache.values()).isEmpty();
    assertThat(cache.prepared("select 1").stats())
        .isNotSameAs(before)
        .isSameAs(cache.plain("select 1").stats());
  }

  @Test
  void aFloodOfShapesIsBoundedAndLeavesOneValuePerShape() {
    for (int i = 0; i < 60_000; i++) {
      cache.prepared("select a from t" + i);
      cache.prepared("select a from busy");
    }
    assertThat(cache.values()).hasSizeLessThan(20_000);
    assertThat(cache.values()).contains(cache.prepared("select a from busy").stats());
    for (int i = 0; i < 60_000; i += 50) {
      String sql = "select a from t" + i;
      assertThat(cache.prepared(sql)).isSameAs(cache.plain(sql));
    }
  }

  @Test
  void aHugeShapeIsNotKept() {
    String sql = "insert into t values (1)" + ",(1)".repeat(SqlCache.MAX_LENGTH);
    assertThat(cache.prepared(sql).stats().has(Trait.INSERT_VALUES)).isTrue();
    assertThat(cache.values()).isEmpty();
  }

  @Test
  void aHugePreparedTextIsReadOnceUntilTheCacheIsCleared() {
    AtomicInteger reads = new AtomicInteger();
    SqlCache<Integer> counting = new SqlCache<>(Lexicon.H2, shape -> reads.incrementAndGet());
    String rows = ", (?, ?, ?)".repeat(100_000);
    for (int i = 0; i < 300; i++) {
      assertThat(counting.prepared("insert into t values (?, ?, ?)" + rows).stats()).isEqualTo(1);
    }
    counting.clear();
    assertThat(counting.prepared("insert into t values (?, ?, ?)" + rows).stats()).isEqualTo(2);
  }

  @Test
  void longTextsThatDifferInOneCharacterAreNeverConfused() {
    String columns = "a".repeat(300);
    List<ParsedSql<Shape>> first = new ArrayList<>();
    for (int round = 0; round < 5; round++) {
      for (int i = 0; i < columns.length(); i++) {
        String sql = "select " + columns.substring(0, i) + "b" + columns.substring(i + 1);
        ParsedSql<Shape> read = cache.prepared(sql);
        first.add(read);
        assertThat(read.stats().text()).isEqualTo(sql);
        assertThat(read).isSameAs(first.get(i));
      }
    }
  }

  @Test
  void aFloodOfLongTextsIsBoundedByTheirWeight() {
    List<WeakReference<String>> sent = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      String sql = "select '" + "x".repeat(500_000 + i) + "'";
      cache.prepared(sql);
      sent.add(new WeakReference<>(sql));
    }
    System.gc();
    assertThat(sent.stream().filter(text -> text.get() != null).count()).isBetween(1L, 20L);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void aTemplateMatchesOtherLiteralsAndNothingElse(int columns) {
    String head = "select a" + ", b1".repeat(columns);
    String sql = head + " from t where a = 1 and b = 'x'";
    Templates<String> templates = new Templates<>(Lexicon.POSTGRESQL);
    templates.put(sql, Scan.of(sql, Lexicon.POSTGRESQL).replaceableLiterals(), "known");
    assertThat(templates.get(head + " from t where a = 234 and b = 'it''s'")).isEqualTo("known");
    assertThat(templates.get(head + " from t where a = 1 and b = 'x' 2")).isNull();
    assertThat(templates.get(head + " from t where a = 1 and b = 'x")).isNull();
    assertThat(templates.get(head + " from u where a = 1 and b = 'x'")).isNull();
  }

  @Property(seed = "1")
  void aLiteralNeverChangesShapeKindOrHints(
      @ForAll Lexicon lexicon, @ForAll("contents") String content, @ForAll long number) {
    SqlCache<Shape> shapes = new SqlCache<>(lexicon, shape -> shape);
    String sql = "/*+ query_priority=3 */ update t set a = '%s' where b = %d";
    String escaped =
        lexicon.has(Syntax.BACKSLASH_ESCAPES) ? content.replace("\\", "\\\\") : content;
    ParsedSql<Shape> expected = shapes.plain(sql.formatted("", 0));
    ParsedSql<Shape> read = shapes.plain(sql.formatted(escaped.replace("'", "''"), number));
    assertThat(read.stats().text()).isEqualTo("update t set a = ? where b = ?");
    assertThat(read.stats().kind()).isEqualTo(Kind.UPDATE);
    assertThat(read.stats().has(Trait.MULTI)).isFalse();
    assertThat(read.hints()).isEqualTo(expected.hints());
  }

  @Provide
  Arbitrary<String> contents() {
    return Arbitraries.oneOf(
            Arbitraries.of("'", "\"", "`", "\\", ";", "--", "#", "$$", "/*", "*/", "\n", "select"),
            Arbitraries.just("/*+ query_priority=39 */"),
            Arbitraries.strings().ofMaxLength(3))
        .list()
        .ofMaxSize(8)
        .map(parts -> String.join("", parts));
  }
}
