package io.sluice.scale;

import static io.sluice.servers.Server.H2;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManyRulesTest {
  private static Rig rig(String... lines) throws Exception {
    String rule = String.join("\n", lines);
    return new Rig(
        H2,
        Way.URL,
        IntStream.range(0, 10_000)
            .mapToObj(i -> rule.replace("#", String.valueOf(i)))
            .toArray(String[]::new));
  }

  private static long heap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Test
  void aShapeDoesNotWeighMoreForEachRuleThatItSatisfies() throws Exception {
    try (Rig rig = rig("rule.r#.tag=t#", "rule.r#.kind=select", "rule.r#.query_priority=1");
        Connection connection = rig.connect()) {
      long before = heap();
      for (int i = 0; i < 1_500; i++) {
        Rig.query(connection, "select x c" + i + " from system_range(1, 1)");
      }
      assertThat(heap() - before).as("a list for each would take 60 MB").isLessThan(25 << 20);
    }
  }

  @Test
  void anIdleShapeKeepsNoOldSettingsAlive() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "rule.r.kind=select", "rule.r.query_priority=1");
        Connection connection = rig.connect()) {
      Rig.query(connection, "select x from system_range(1, 1)");
      WeakReference<Object> old = new WeakReference<>(rig.engine().router().settings().rules());
      rig.edit("rule.r.kind=select", "rule.r.query_priority=2");
      Rig.query(connection, "select x as y from system_range(1, 1)");
      System.gc();
      assertThat(old.get()).isNull();
    }
  }

  /** A pass over the text for each rule would take several minutes. */
  @ParameterizedTest
  @Timeout(90)
  @ValueSource(strings = {"sql_like=% from report_# %", "table=report_#"})
  void aLongTextIsReadOnceForAllRules(String condition) throws Exception {
    String columns = IntStream.range(0, 50_000).mapToObj(i -> "c" + i).collect(joining(" + "));
    try (Rig rig = rig("rule.r#." + condition, "rule.r#.reject=Number #.");
        Connection connection = rig.connect()) {
      for (int i = 9_990; i < 10_000; i++) {
        String sql = "select " + columns + " from report_" + i + " r";
        assertThatThrownBy(() -> Rig.query(connection, sql))
            .hasMessageContaining("Number " + i + ".");
      }
    }
  }
}
