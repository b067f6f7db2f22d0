package io.sluice.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClusterAutopilotTest {
  private static final String[] ONE_CPU = {
    "autopilot=on",
    "autopilot_probe=off",
    "database.scope=cluster",
    "database.cpus=1",
    "large_query_threshold=9m",
    "queue.q.active_statements=99"
  };

  private final Fleet fleet = new Fleet();

  ClusterAutopilotTest() throws Exception {
    fleet.redis.start();
  }

  @AfterEach
  void close() throws Exception {
    fleet.close();
  }

  @Test
  void eachJvmKeepsItsOwnLimitBesideTheSharedWorkers() throws Exception {
    Pod first = fleet.pod(ONE_CPU);
    Pod second = fleet.pod(ONE_CPU);
    Rig.Gate gate = fleet.gate();
    for (Pod pod : new Pod[] {first, second}) {
      pod.submit(gate.sql);
      try (Connection connection = pod.connect()) {
        Task.until(
            "it was heavy",
            () -> Node.row(connection, "explain queue " + gate.sql).contains("autopilot: heavy"));
      }
    }
    fleet.awaitRunning(gate, 2);

    Task<String> waiter = first.submit(gate.sql);
    Task.until("it waited", () -> first.waitingFor().contains("autopilot's limit"));
    assertThat(fleet.running(gate)).isEqualTo(2);
    gate.open();
    assertThat(waiter.result()).isEqualTo("" + gate.number);
  }
}
