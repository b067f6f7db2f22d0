package io.sluice.internal.admin;

import io.sluice.internal.engine.Engine;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import javax.management.InstanceAlreadyExistsException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;
import org.jspecify.annotations.Nullable;

/** The MBean of one engine. Only this class and its interface need {@code java.management}. */
final class Queues implements QueuesMBean {
  private final Engine engine;
  private final Admin admin;

  private Queues(Engine engine) {
    this.engine = engine;
    this.admin = new Admin(engine);
  }

  /** Registers an engine, and returns what unregisters it. */
  static AutoCloseable register(Engine engine) throws Exception {
    var server = ManagementFactory.getPlatformMBeanServer();
    String plain = "io.sluice:type=Queues,name=" + ObjectName.quote(engine.monitor().name());
    // Databases with no file share a name, and so do applications in one server with one file.
    for (int copy = 1; ; copy++) {
      ObjectName name = new ObjectName(copy == 1 ? plain : plain + ",copy=" + copy);
      try {
        server.registerMBean(new Queues(engine), name);
        return () -> server.unregisterMBean(name);
      } catch (InstanceAlreadyExistsException taken) {
        // The next number may be free.
      }
    }
  }

  @Override
  public TabularData getQueues() throws OpenDataException {
    return open("Queue", admin.queues());
  }

  @Override
  public TabularData getActivity() throws OpenDataException {
    return open("Statement", admin.activity());
  }

  @Override
  public TabularData getConnections() throws OpenDataException {
    return open("Connection", admin.connections());
  }

  @Override
  public long getFailedReloads() {
    return engine.statistics().failedReloads();
  }

  @Override
  public boolean cancel(long id) throws SQLException {
    try {
      return admin.cancel(id);
    } catch (SQLException e) {
      throw portable(e);
    }
  }

  @Override
  public String execute(String sql) throws SQLException {
    try {
      StringJoiner text = new StringJoiner("\n");
      for (Answer answer : admin.execute(sql)) {
        text.add(Answer.asText(answer.asMap()));
      }
      return text.toString();
    } catch (SQLException e) {
      throw portable(e);
    }
  }

  @Override
  public List<Map<String, Object>> query(String sql, @Nullable String parameter)
      throws SQLException {
    try {
      return admin.executeRemotely(sql, parameter);
    } catch (SQLException e) {
      throw portable(e);
    }
  }

  @Override
  public Map<String, Object> console(String last) throws SQLException {
    try {
      return admin.console(last);
    } catch (SQLException e) {
      throw portable(e);
    }
  }

  /** A client could not read an exception of a driver's class, or of Sluice's. */
  private static SQLException portable(SQLException e) {
    return new SQLException(e.getMessage(), e.getSQLState());
  }

  /** The first column is the key. */
  private static TabularData open(String name, Table table) throws OpenDataException {
    String[] labels = table.columns().stream().map(Table.Column::name).toArray(String[]::new);
    OpenType<?>[] types = table.columns().stream().map(Queues::type).toArray(OpenType<?>[]::new);
    CompositeType rowType = new CompositeType(name, name, labels, labels, types);
    TabularData data =
        new TabularDataSupport(new TabularType(name, name, rowType, new String[] {labels[0]}));
    for (List<@Nullable Object> row : table.rows()) {
      data.put(new CompositeDataSupport(rowType, labels, row.toArray()));
    }
    return data;
  }

  private static OpenType<?> type(Table.Column column) {
    return switch (column.type()) {
      case BIGINT -> SimpleType.LONG;
      case DOUBLE -> SimpleType.DOUBLE;
      default -> SimpleType.STRING;
    };
  }
}
