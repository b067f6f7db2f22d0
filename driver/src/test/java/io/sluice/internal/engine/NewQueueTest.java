package io.sluice.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.cluster.Timing;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.runtime.Clock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewQueueTest {
  @Test
  void noStatementCanReachANewQueueBeforeItsLimitsAreSized(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("s.properties"), "queue.a.active_statements=1");
    Engine engine = new Engine(ConfigSource.of(file), new JvmServices(Clock.SYSTEM), Timing.USUAL);
    QueueLimits old = engine.router().queue("a").limits();
    Demand slot = Demand.of(old.state, 0).plus(old.statements, 1);
    engine.queues().scheduler().force(slot);
    // Queues are sized in name order, so this waiter is granted while z still has no bound.
    List<Boolean> reachable = new ArrayList<>();
    engine
        .queues()
        .scheduler()
        .admit(
            slot, BypassPolicy.ORDINARY, () -> reachable.add(engine.router().queue("z") != null));

    var change = Map.of("queue.a.active_statements", "2", "queue.z.active_statements", "3");
    engine.change(store -> store.change(change));
    assertThat(reachable).containsExactly(false);
    assertThat(engine.router().queue("z").limits().statements.configuredCapacity()).isEqualTo(3);
  }
}
