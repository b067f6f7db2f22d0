package io.sluice.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.engine.Database;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** An application with a database for each tenant keeps only what it still uses. */
class IdleDatabasesTest {
  private static final int MANY = 30;

  private static WeakReference<Database> useOnce(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      Rig.query(connection, sql);
      return new WeakReference<>(connection.unwrap(SluiceConnection.class).database());
    }
  }

  private static void useManyAndAwaitTheirEnd(String parameters) throws SQLException {
    List<WeakReference<Database>> used = new ArrayList<>();
    for (int i = 0; i < MANY; i++) {
      used.add(useOnce("jdbc:sluice:h2:mem:" + UUID.randomUUID() + parameters, "select 1"));
    }
    Task.until(
        "all but 8 were collected",
        () -> {
          System.gc();
          return used.stream().filter(database -> !database.refersTo(null)).count() <= 8;
        });
  }

  @Test
  void idleDatabasesAreDroppedWhileOthersOfTheirSettingsStayInUse() throws Exception {
    try (Rig rig =
        new Rig(
            Server.H2,
            Way.URL,
            "queue.pg_default.active_statements=1",
            "queue.pg_default.max_queued=0")) {
      rig.submit(rig.gate().sql);
      String parameters = ";sluice.config=" + rig.settings;
      try (var scope = Workload.unmanaged().open()) {
        useManyAndAwaitTheirEnd(parameters);
      }
      assertThat(
              catchThrowable(
                  () ->
                      useOnce(
                          "jdbc:sluice:h2:mem:" + parameters, "select x from system_range(1, 1)")))
          .isInstanceOf(Refusal.class);
    }
  }

  @Test
  void idleEnginesAreDroppedUnlessTheyHoldAChangeThatWasNotSaved() throws Exception {
    String url = "jdbc:sluice:h2:mem:" + UUID.randomUUID();
    try (Connection connection = DriverManager.getConnection(url)) {
      connection
          .unwrap(SluiceConnection.class)
          .engine()
          .change(store -> store.change(Map.of("queue.kept.active_statements", "1")));
    }
    useManyAndAwaitTheirEnd("");
    useManyAndAwaitTheirEnd("");
    try (Connection connection = DriverManager.getConnection(url)) {
      assertThat(connection.unwrap(SluiceConnection.class).engine().router().queue("kept"))
          .isNotNull();
    }
  }
}
