package io.sluice;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import org.junit.jupiter.api.Test;

class SluiceTest {
  @Test
  void ownSqlRunsWhileThePoolIsEmptyAndGivesItsRowsByColumn() throws Exception {
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE, "queue.reports.active_statements=1")) {
      rig.pool.setMaximumPoolSize(1);
      rig.submit(rig.gate().sql);
      String name = rig.settings.toString();

      assertThat(Sluice.execute(name, "alter resource queue reports with (active_statements=3)"))
          .isEmpty();
      assertThat(Sluice.execute(name, "show sluice.queue.reports.active_statements"))
          .singleElement()
          .satisfies(row -> assertThat(row.values()).containsExactly("3"));
      assertThat(Sluice.execute(name, "show queue activity"))
          .singleElement()
          .satisfies(row -> assertThat(row).containsEntry("state", "running"))
          .satisfies(row -> assertThat(row.keySet()).startsWith("id"));
      assertThatThrownBy(() -> Sluice.execute(name, "select 1"))
          .hasMessageContaining("not one of Sluice's own");
    }
  }

  @Test
  void severalSetsOfQueuesNeedAKnownName() throws Exception {
    try (Rig first = new Rig(H2, Way.DATA_SOURCE);
        Rig second = new Rig(H2, Way.DATA_SOURCE)) {
      String[] names = {first.engine().monitor().name(), second.engine().monitor().name()};
      assertThatThrownBy(() -> Sluice.execute("show resource queues"))
          .hasMessageContainingAll(names)
          .hasMessageContaining("Sluice.execute(name, sql)");
      assertThatThrownBy(() -> Sluice.execute("nameless", "show resource queues"))
          .hasMessageContainingAll(names)
          .hasMessageContaining("nameless");
    }
  }
}
