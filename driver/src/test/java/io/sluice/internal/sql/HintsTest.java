package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HintsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      query_priority=35 | 35 | -1 | -1 | -1
      QUERY_PRIORITY = High | 35 | -1 | -1 | -1
      query_priority=low, query_priority='lowest'; | 5 | -1 | -1 | -1
      query_priority=1 SET_VAR(statement_mem=1kB) */ /*+ query_priority=2 | 2 | 1024 | -1 | -1
      SET_VAR(parallel_pipeline_task_num=8,runtime_filter_mode=global) | -1 | -1 | 8 | -1
      set_var(a=1 statement_mem=1.5GB parallel_pipeline_task_num=auto) | -1 | 1610612736 | -2 | -1
      SET_VAR("parallel_pipeline_task_num"="0", 'statement_mem' = '2 MB') | -1 | 2097152 | 0 | -1
      SET_VAR(statement_mem=2 MB) | -1 | 2097152 | -1 | -1
      SET_VAR("parallel_pipeline_task_num=8") | -1 | -1 | 8 | -1
      SET_VAR('a=1', 'statement_mem = 2MB, parallel_pipeline_task_num="4"') | -1 | 2097152 | 4 | -1
      PARALLEL(a 8) PARALLEL(b 2) | -1 | -1 | -1 | 8
      PARALLEL(a, 8) */ /*+ PARALLEL(b, 2) | -1 | -1 | -1 | 8
      PARALLEL(4) | -1 | -1 | -1 | 4
      INDEX(t@sel$1 i) PARALLEL(t2 8) query_priority=0 | 0 | -1 | -1 | 8
      Parallel(t 3 hard) | -1 | -1 | -1 | 3
      ~a\\b -- // $$ [ #\n\n\n\nquery_priority=7~ | 7 | -1 | -1 | -1
      it's query_priority=7 | 7 | -1 | -1 | -1
      query_priority=7 " | 7 | -1 | -1 | -1
      """)
  void readsOurHintsAmongOthers(
      String body, int priority, long memory, int parallelism, int parallelHint) {
    assertThat(hints(body)).isEqualTo(new Hints(priority, memory, parallelism, parallelHint, null));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "SeqScan(t)",
        "PARALLEL(t auto) PARALLEL(-1) PARALLEL(99999999999) PARALLEL(",
        "NO_PARALLEL(t 4) my_query_priority=99",
        "SET_VAR(a='query_priority=99')",
        "INDEX(t query_priority) Set(statement_mem=x)"
      })
  void otherHintsAreTheDatabasesBusiness(String body) {
    assertThat(hints(body)).isSameAs(Hints.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      query_priority=40 | query_priority
      query_priority=-1 | query_priority
      query_priority=1.5 | query_priority
      query_priority= | query_priority
      query_priority='secret | query_priority
      query_priority=secret query_priority=1 | query_priority
      SET_VAR(statement_mem=100) | statement_mem
      SET_VAR(parallel_pipeline_task_num='secret') | parallel_pipeline_task_num
      """)
  void aBadValueIsAnErrorThatNamesTheHintAndNotTheValue(String body, String name) {
    assertThat(hints(body).error()).contains(name, "expected").doesNotContain("secret");
  }

  @Test
  void anOversizedHintIsAnErrorOnlyIfItIsOurs() {
    String padding = " ".repeat(HintReader.MAX_LENGTH - "query_priority=1".length());
    assertThat(hints(padding + "query_priority=1").priority()).isEqualTo(1);
    assertThat(hints(padding + "query_priority=10").error()).contains("query_priority", "8192");
    assertThat(hints(padding + padding + "PARALLEL(4)")).isSameAs(Hints.NONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select '/*+ query_priority=1 */'",
        "select 1 -- /*+ query_priority=1 */",
        "select /* query_priority=1 */ 1",
        "select 1 /*+ query_priority=1"
      })
  void onlyAHintCommentHoldsHints(String sql) {
    assertThat(Scan.of(sql, Lexicon.POSTGRESQL).hints).isSameAs(Hints.NONE);
  }

  private static Hints hints(String body) {
    return Scan.of("select /*+" + body + "*/ a from t", Lexicon.MYSQL).hints;
  }
}
