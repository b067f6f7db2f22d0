package io.sluice.scale;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

@EnabledForJreRange(minVersion = 21, disabledReason = "Virtual threads need Java 21")
class VirtualThreadTest {
  private static final String PINNED = "jdk.VirtualThreadPinned";

  /** Parking in a class initializer pins on every JDK, which shows that the recording works. */
  private static final class Pinner {
    static {
      LockSupport.parkNanos(1_000_000);
    }
  }

  @Test
  void aHundredThousandWaitAndNoneIsPinned(@TempDir Path folder) throws Exception {
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Path file = folder.resolve("pinned.jfr");
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE, "queue.pg_default.active_statements=1");
        Recording recording = new Recording()) {
      rig.database.execute("create table t(x int) as select 1");
      waitAndRun(rig, threads, 1000);
      recording.enable(PINNED).withThreshold(Duration.ZERO).withStackTrace();
      recording.disable("io.sluice.Wait");
      recording.start();
      threads.submit(Pinner::new).get();
      waitAndRun(rig, threads, 100_000);
      recording.dump(file);
    } finally {
      threads.shutdown();
    }
    List<String> pins =
        RecordingFile.readAllEvents(file).stream()
            .filter(event -> event.getEventType().getName().equals(PINNED))
            .map(VirtualThreadTest::describe)
            .toList();
    assertThat(pins).anyMatch(pin -> pin.contains("Pinner"));
    // A thread is also pinned, once and briefly, while the JVM loads or links a class for another.
    assertThat(pins)
        .filteredOn(pin -> !pin.matches("(?s).*(<clinit>|loadClass|linkCallSite|initialization).*"))
        .isEmpty();
  }

  private static void waitAndRun(Rig rig, ExecutorService threads, int count) throws Exception {
    Rig.Gate gate = rig.gate();
    rig.submit(gate.sql);
    List<Future<String>> waiters = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      waiters.add(threads.submit(() -> rig.query("select x from t")));
    }
    Task.until(
        "all waited",
        () -> rig.engine().router().queue("pg_default").limits().state.waiting() == count);
    Task.until(
        "all gave their connections back",
        () -> rig.pool.getHikariPoolMXBean().getActiveConnections() == 1);
    gate.open();
    for (Future<String> waiter : waiters) {
      assertThat(waiter.get()).isEqualTo("1");
    }
  }

  private static String describe(RecordedEvent pin) {
    StringBuilder text =
        new StringBuilder(pin.hasField("pinnedReason") ? pin.getString("pinnedReason") : "");
    pin.getStackTrace().getFrames().stream()
        .map(frame -> frame.getMethod())
        .forEach(at -> text.append("\n" + at.getType().getName() + "." + at.getName()));
    return text.toString();
  }
}
