package io.sluice.micrometer;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.search.RequiredSearch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.Refusal;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLDataException;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SluiceMetricsTest {
  private static final String QUICK = "select x from system_range(1, 1)";

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final SluiceMetrics metrics = new SluiceMetrics();

  /** The queues of other tests live on in this JVM. */
  private final String queue = "q" + UUID.randomUUID().toString().substring(0, 8);

  @BeforeEach
  void bind() {
    metrics.bindTo(registry);
  }

  @AfterEach
  void close() {
    metrics.close();
  }

  private Rig rig(String mode) throws Exception {
    return new Rig(
        H2,
        Way.URL,
        "mode=" + mode,
        "default_queue=" + queue,
        "queue." + queue + ".active_statements=1",
        "queue." + queue + ".max_queued=1");
  }

  private RequiredSearch meter(String name) {
    return registry.get(name).tag("queue", queue);
  }

  @Test
  void queuesOfOneNameThatComeAfterTheBindingAreSummed() throws Exception {
    metrics.bindTo(registry);
    try (Rig first = rig("enforce");
        Rig second = rig("enforce")) {
      Rig.Gate gate = first.gate();
      Task<String> running = first.submit(gate.sql);
      Task<String> waiter = first.submit(QUICK);
      second.submit(second.gate().sql);
      assertThatThrownBy(() -> first.query(QUICK)).isInstanceOf(Refusal.class);
      assertThatThrownBy(() -> second.query("/*+ query_priority=x */" + QUICK))
          .isInstanceOf(SQLDataException.class);

      assertThat(meter("sluice.running").gauge().value()).isEqualTo(2);
      assertThat(meter("sluice.waiting").gauge().value()).isEqualTo(1);
      assertThat(meter("sluice.refused").tag("reason", "full").counter().count()).isEqualTo(1);
      assertThat(meter("sluice.refused").tag("reason", "bad_value").counter().count()).isEqualTo(1);

      gate.open();
      running.result();
      waiter.result();
      assertThat(meter("sluice.wait").timer().count()).isEqualTo(1);
      assertThat(meter("sluice.run").timer().count()).isEqualTo(2);
      assertThat(meter("sluice.run").timer().totalTime(TimeUnit.NANOSECONDS)).isPositive();
      assertThat(registry.getMeters())
          .flatExtracting(meter -> meter.getId().getTags())
          .extracting(Tag::getKey)
          .containsOnly("queue", "reason", "state", "limit");
    }
  }

  @Test
  void observeModeHasCountersOfItsOwn() throws Exception {
    try (Rig rig = rig("observe")) {
      Rig.Gate gate = rig.gate();
      for (int i = 0; i < 3; i++) {
        rig.submit(gate.sql);
      }
      assertThat(meter("sluice.would.wait").counter().count()).isEqualTo(1);
      assertThat(meter("sluice.would.refuse").tag("reason", "full").counter().count()).isEqualTo(1);
      assertThat(meter("sluice.refused").tag("reason", "full").counter().count()).isZero();
    }
  }

  @Test
  void metersFollowTheSettingsAndABadEditIsCounted() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "# none");
        Connection open = rig.connect()) {
      Rig.query(open, QUICK);
      rig.edit("queue." + queue + ".active_statements=1");
      Task.until(
          "it had meters", () -> registry.find("sluice.run").tag("queue", queue).timer() != null);
      rig.edit("# none");
      Task.until(
          "it had none",
          () ->
              registry.getMeters().stream()
                  .noneMatch(m -> queue.equals(m.getId().getTag("queue"))));

      double before = registry.get("sluice.reload.failed").counter().count();
      Files.writeString(rig.settings, "no_such_key=1");
      Task.until(
          "the edit was counted",
          () ->
              rig.engine().statistics().failedReloads() == 1
                  && registry.get("sluice.reload.failed").counter().count() > before);
    }
  }

  @Test
  void closingRemovesEveryMeterForGood() throws Exception {
    try (Rig rig = rig("enforce")) {
      rig.query(QUICK);
      assertThat(meter("sluice.run").timer().count()).isEqualTo(1);
      metrics.close();
      rig.query(QUICK);
      assertThat(registry.getMeters()).isEmpty();
    }
  }
}
