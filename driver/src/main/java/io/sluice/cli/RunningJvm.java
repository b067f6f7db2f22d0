package io.sluice.cli;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.sluice.internal.admin.QueuesMBean;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.jspecify.annotations.Nullable;

/** Another JVM of this machine and this user, reached through its local JMX connector. */
final class RunningJvm implements Closeable {
  private final long pid;
  private final JMXConnector connector;

  private RunningJvm(long pid, JMXConnector connector) {
    this.pid = pid;
    this.connector = connector;
  }

  @SuppressWarnings("BanJNDI") // The address comes from a JVM of the same user, and holds its stub.
  static RunningJvm attach(long pid) throws IOException {
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new IOException("This command needs a JDK, and this Java runtime has no jdk.attach");
    }
    return new RunningJvm(pid, JMXConnectorFactory.connect(new JMXServiceURL(Attach.address(pid))));
  }

  /** Apart, so that the class above can be loaded with no {@code jdk.attach}. */
  private static final class Attach {
    static String address(long pid) throws IOException {
      // Attaching sends SIGQUIT, which ends a process that is no JVM.
      if (!isJvm(pid)) {
        throw new IOException("Process " + pid + " is no JVM of this user; jps lists them");
      }
      try {
        VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
        try {
          return jvm.startLocalManagementAgent();
        } finally {
          jvm.detach();
        }
      } catch (AttachNotSupportedException | IOException e) {
        throw new IOException("Could not attach to process " + pid + ": " + e.getMessage(), e);
      }
    }

    /** One that keeps no performance data is not listed. */
    private static boolean isJvm(long pid) {
      return VirtualMachine.list().stream().anyMatch(jvm -> jvm.id().equals(Long.toString(pid)))
          || ProcessHandle.of(pid)
              .flatMap(process -> process.info().command())
              .filter(command -> command.matches(".*[/\\\\]java(\\.exe)?"))
              .isPresent();
    }
  }

  /** See {@link QueuesMBean#console}. */
  List<Map<String, Object>> console(String last) throws IOException, SQLException {
    List<Map<String, Object>> sets = new ArrayList<>();
    for (Map.Entry<String, ObjectName> bean : beans().entrySet()) {
      Map<String, Object> set =
          new HashMap<>(call(bean.getValue(), queues -> queues.console(last)));
      set.put("name", bean.getKey());
      sets.add(set);
    }
    return sets;
  }

  /** See {@link QueuesMBean#query}. {@code set} may be null if there is only one. */
  List<Map<String, Object>> query(@Nullable String set, String sql, @Nullable String parameter)
      throws IOException, SQLException {
    Map<String, ObjectName> beans = beans();
    if (beans.isEmpty()) {
      throw new IOException(
          "Sluice is not in use in process %d. It shows a second or two after the first connection"
              .formatted(pid));
    }
    ObjectName bean =
        set == null && beans.size() == 1
            ? beans.values().iterator().next()
            : beans.get(String.valueOf(set));
    if (bean == null) {
      throw new IOException("Name one set of queues with --settings: " + beans.keySet());
    }
    return call(bean, queues -> queues.query(sql, parameter));
  }

  private interface Call<T> {
    T on(QueuesMBean queues) throws SQLException;
  }

  private <T> T call(ObjectName bean, Call<T> call) throws IOException, SQLException {
    try {
      return call.on(JMX.newMBeanProxy(connection(), bean, QueuesMBean.class));
    } catch (UndeclaredThrowableException e) {
      throw new IOException(
          "Process %d has ended, or has Sluice 0.1: %s".formatted(pid, e.getCause()), e);
    }
  }

  /** By the names of their sets. Where several share one, each has its number too. */
  private Map<String, ObjectName> beans() throws IOException {
    Map<String, ObjectName> beans = new TreeMap<>();
    try {
      for (ObjectName bean :
          connection().queryNames(new ObjectName("io.sluice:type=Queues,*"), null)) {
        String copy = bean.getKeyProperty("copy");
        beans.put(
            ObjectName.unquote(bean.getKeyProperty("name")) + (copy == null ? "" : " " + copy),
            bean);
      }
    } catch (MalformedObjectNameException e) {
      throw new AssertionError(e);
    } catch (IOException e) {
      throw new IOException("Process " + pid + " no longer answers", e);
    }
    return beans;
  }

  private MBeanServerConnection connection() throws IOException {
    return connector.getMBeanServerConnection();
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }
}
