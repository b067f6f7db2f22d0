package io.sluice.monitoring;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Refusal;
import io.sluice.internal.admin.QueuesMBean;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JmxTest {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
  private static final String QUICK = "select x from system_range(1, 1)";

  private static ObjectName name(Object settings, String more) throws Exception {
    return new ObjectName("io.sluice:type=Queues,name=" + ObjectName.quote("" + settings) + more);
  }

  @Test
  void anOperatorSeesCancelsAndChangesWithNoConnection() throws Exception {
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE, "queue.pg_default.active_statements=1")) {
      rig.submit(rig.gate().sql);
      Task<String> first = rig.submit(QUICK + " where x = 1");
      Task<String> second = rig.submit(QUICK);
      ObjectName name = name(rig.settings, "");
      Task.until("the bean came", () -> SERVER.isRegistered(name));
      QueuesMBean bean = JMX.newMBeanProxy(SERVER, name, QueuesMBean.class);

      CompositeData queue = bean.getQueues().get(new Object[] {"pg_default"});
      assertThat(queue.getAll(new String[] {"running", "waiting"})).containsExactly(1L, 2L);
      CompositeData waiter =
          bean.getActivity().values().stream()
              .map(CompositeData.class::cast)
              .filter(row -> row.get("sql").toString().endsWith("where x = ?"))
              .findFirst()
              .orElseThrow();
      assertThat(bean.getConnections().values())
          .singleElement()
          .extracting(row -> ((CompositeData) row).get("state"))
          .isEqualTo("running");
      assertThat(bean.cancel((Long) waiter.get("id"))).isTrue();
      assertThat(first.failure()).isInstanceOf(Refusal.class);

      assertThat(bean.execute("EXPLAIN QUEUE " + QUICK)).containsPattern("queue: +pg_default");
      assertThatThrownBy(() -> bean.execute(QUICK)).isExactlyInstanceOf(SQLException.class);
      bean.execute("ALTER RESOURCE QUEUE pg_default WITH (ACTIVE_STATEMENTS=2)");
      assertThat(second.result()).isEqualTo("1");
      bean.execute("SET GLOBAL sluice.mode = observe");
      assertThat(bean.getQueues().get(new Object[] {"pg_default"}).get("observed")).isEqualTo(0L);
    }
  }

  @Test
  void anyFileNameIsQuotedAndTheBeanGoesWithTheLastConnection(@TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("a,b=\"*?\n.properties"), "# none");
    Properties properties = new Properties();
    properties.setProperty("sluice.config", file.toString());
    ObjectName name = name(file, "");
    for (int deployment = 0; deployment < 2; deployment++) {
      try (Connection connection = DriverManager.getConnection("jdbc:sluice:h2:mem:", properties)) {
        Rig.query(connection, QUICK);
        Task.until("the bean came", () -> SERVER.isRegistered(name));
      }
      Task.until("the bean went", () -> !SERVER.isRegistered(name));
    }
  }

  @Test
  void databasesWithNoFileEachHaveABean() throws Exception {
    try (Connection a = DriverManager.getConnection("jdbc:sluice:h2:mem:jmx_a");
        Connection b = DriverManager.getConnection("jdbc:sluice:h2:mem:jmx_b")) {
      Rig.query(a, QUICK);
      Rig.query(b, QUICK);
      ObjectName all = name("no settings file", ",*");
      Task.until("both beans came", () -> SERVER.queryNames(all, null).size() >= 2);
    }
  }
}
