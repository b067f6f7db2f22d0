package io.sluice.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Fuzzes the scanner and the hint reader. For a longer run:
 *
 * <pre>mvn test -pl driver -am -Dtest=SqlFuzzTest -Dsurefire.failIfNoSpecifiedTests=false
 *     -Dfuzz.seconds=600</pre>
 */
public class SqlFuzzTest {
  @Test
  void theCacheAgreesWithAFreshScanOnAnyText() throws Exception {
    Fuzzer.fuzz(
        ScannerTarget.class,
        "select a, -1.5e3, 0x1f from t where b = 'x''y' and c = E'\\'' or d = $a$ $a$; commit",
        "with a as (delete from t) insert into \"u\" select `b` /*!50000 , 1 */ -- c\n# d",
        "create procedure p() begin if a then /* /* */ */ b; end if; end; {? = call p(.5)}",
        "values (1, -2.5, 'it''s', null), (?, true, ('a, b'), 3),\n(4, 5, 6, False, 7), (select 8)",
        "select case when (a in (select max(t.b) from t join u on 1 = 2)) then 3 end from t");
  }

  @Test
  void theHintReaderTakesAnyBody() throws Exception {
    Fuzzer.fuzz(
        HintTarget.class,
        "query_priority=HIGH PARALLEL(t 4)",
        "SET_VAR('statement_mem'=1.5GB, parallel_pipeline_task_num=\"8\")");
  }

  /** Reads a text, then its near neighbours, which are what a cache could mistake for it. */
  public static final class ScannerTarget {
    private static final List<Lexicon> LEXICONS = List.of(Lexicon.values());
    private static final List<SqlCache<Shape>> CACHES =
        LEXICONS.stream().map(l -> new SqlCache<Shape>(l, shape -> shape)).toList();

    public static void fuzzerTestOneInput(byte[] input) {
      String sql = new String(input, UTF_8);
      Lexicon lexicon = LEXICONS.get(input.length % LEXICONS.size());
      SqlCache<Shape> cache = CACHES.get(input.length % LEXICONS.size());
      cache.clear();
      for (String text :
          List.of(sql, sql.replace("1", ""), sql.replace("'x", "'\\"), sql.replace("''", "7"))) {
        Shape fresh = Shape.of(text, lexicon);
        ParsedSql<Shape> read = cache.plain(text);
        assertThat(read.stats().text()).isEqualTo(fresh.text());
        assertThat(read.hints()).isEqualTo(Scan.of(text, lexicon).hints);
        assertThat(read.stats().kind()).isEqualTo(fresh.kind());
        assertThat(ShapeTest.traitsOf(read.stats())).isEqualTo(ShapeTest.traitsOf(fresh));
        if (!fresh.isInDoubt()) {
          assertThat(fresh.has(Trait.MULTI))
              .isEqualTo(Scripts.statements(text, lexicon).size() > 1);
        }
      }
      if (sql.indexOf(',') != sql.lastIndexOf(',')) { // It is slow, and only lists differ.
        ValueListsTest.assertReadAlikeWhenLong(sql, lexicon);
      }
      Shape shape = cache.prepared(sql).stats();
      assertThat(shape.shown().length()).isLessThan(sql.length() + 7);
      assertThat(shape.form()).isNotNull();
      assertThat(ShapeTest.names(shape, "t") && !shape.text().matches("(?is).*t.*")).isFalse();
    }
  }

  /** Whatever a hint holds, its values are in range. */
  public static final class HintTarget {
    public static void fuzzerTestOneInput(byte[] input) {
      Hints hints = HintReader.read(new String(input, UTF_8));
      assertThat(hints.priority()).isBetween(Values.UNSET, 39);
      assertThat(hints.parallelism()).isBetween(Values.AUTO, 1024);
      assertThat(hints.isEmpty()).isEqualTo(hints.equals(Hints.NONE));
    }
  }
}
