package io.sluice.faults;

import static io.sluice.faults.Faults.ROWS;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SluiceDataSource;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Listener;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLTimeoutException;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;

/** Code that is not Sluice's may block, and time limits and new connections go on working. */
class StalledHousekeepingTest {
  private static final String TIMEOUT =
      "queue.short.active_statements=1\nqueue.short.statement_timeout=50ms";

  private final CountDownLatch stalled = new CountDownLatch(1);
  private final CountDownLatch resume = new CountDownLatch(1);

  private void stall() {
    stalled.countDown();
    try {
      resume.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void assertWorksWhileStalled(Rig rig) throws Exception {
    try {
      stalled.await();
      String otherSource =
          rig.database.sluiceUrl(rig.settings) + "&ApplicationName=other&sluice.queue=short";
      String endless = rig.gate().sql;
      Task<String> statement =
          Task.start(
              () -> {
                try (Connection connection = DriverManager.getConnection(otherSource)) {
                  return Rig.query(connection, endless);
                }
              });
      assertThat(statement.failure()).isInstanceOf(SQLTimeoutException.class);
    } finally {
      resume.countDown();
    }
  }

  /** DBCP2's getters wait while the pool restarts, which takes as long as connecting does. */
  @Test
  void whileAPoolsGetterBlocks() throws Exception {
    try (Rig rig = Faults.rig(POSTGRESQL, Way.URL, TIMEOUT);
        StallingPool pool = new StallingPool()) {
      pool.setUrl(rig.database.url());
      try (Connection connection = SluiceDataSource.wrap(pool, rig.settings).getConnection()) {
        Rig.query(connection, ROWS);
      }
      pool.stalls = true;
      assertWorksWhileStalled(rig);
    }
  }

  @Test
  void whileAMetricsRegistryBlocks() throws Exception {
    Listener registry =
        new Listener() {
          @Override
          public void queuesChanged() {
            stall();
          }
        };
    Engines.listeners().add(registry);
    try (Rig rig = Faults.rig(POSTGRESQL, Way.URL, TIMEOUT);
        Connection first = rig.connect()) {
      assertWorksWhileStalled(rig);
    } finally {
      Engines.listeners().remove(registry);
    }
  }

  public final class StallingPool extends BasicDataSource {
    volatile boolean stalls;

    @Override
    public synchronized int getMaxTotal() {
      if (stalls) {
        stall();
      }
      return super.getMaxTotal();
    }
  }
}
