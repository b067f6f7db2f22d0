package io.sluice.queues;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

public class DefaultsTest {
  private static final String LOOKUP = "select x from system_range(1, 1)";
  private static final CountDownLatch LOCK = new CountDownLatch(1);

  /** A function for H2. The rig's gate polls, which is too much for this many threads. */
  public static int blocked() throws InterruptedException {
    LOCK.await();
    return 1;
  }

  /** An H2 database runs at most 255 statements, so they are spread over several. */
  private static Task<String> block(Rig rig, Rig on) {
    return Task.start(
        () -> {
          try (Connection connection =
              DriverManager.getConnection(on.database.sluiceUrl(rig.settings))) {
            return Rig.query(connection, "select blocked()");
          }
        });
  }

  @Test
  void nothingWaitsUntilThereAreSettings() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL, "# Nothing is set.");
        Rig second = new Rig(Server.H2, Way.URL);
        Rig third = new Rig(Server.H2, Way.URL)) {
      List<Task<String>> blocked = new ArrayList<>();
      for (Rig on : List.of(rig, second, third)) {
        on.database.execute("create alias blocked for '" + getClass().getName() + ".blocked'");
        Stream.generate(() -> block(rig, on)).limit(167).forEach(blocked::add);
      }
      rig.awaitRunning("pg_default", 501);
      assertThat(rig.query(LOOKUP)).isEqualTo("1");

      rig.edit("queue.reports.active_statements=1");
      Task<String> lookup = rig.submit(LOOKUP);
      assertThat(rig.waiting()).isOne();

      LOCK.countDown();
      assertThat(lookup.result()).isEqualTo("1");
      blocked.forEach(Task::result);
    } finally {
      LOCK.countDown();
    }
  }
}
