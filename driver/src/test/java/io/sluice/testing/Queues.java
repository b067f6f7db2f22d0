package io.sluice.testing;

import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.TestSettings;
import io.sluice.internal.monitor.Listeners;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.queueing.LocalAdmission;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.runtime.Clock;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A set of queues with no file, no housekeeper and no cluster. */
public final class Queues {
  private Queues() {}

  public static QueueSet on(Clock clock, String... settings) {
    Scheduler scheduler = new Scheduler(clock::nanoTime);
    return new QueueSet(
        settings(settings),
        clock,
        scheduler,
        new LocalAdmission(scheduler),
        new Monitor("test", new Listeners(), clock),
        due -> {});
  }

  public static WorkerLimits workers(QueueSet queues) {
    return new WorkerLimits(
        queues.scheduler(), "test", queues.router().settings(), queues.clock().nanoTime());
  }

  public static Settings settings(String... lines) {
    return TestSettings.of(
        Stream.of(lines)
            .map(line -> line.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }
}
