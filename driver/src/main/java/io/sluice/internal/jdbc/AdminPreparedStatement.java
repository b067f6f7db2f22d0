package io.sluice.internal.jdbc;

import io.sluice.internal.admin.AdminScript;
import io.sluice.internal.admin.Client;
import io.sluice.internal.admin.Failure;
import io.sluice.internal.jdbc.QueuedStatement.Returns;
import io.sluice.internal.jdbc.SluiceConnection.Preparer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement of Sluice's own SQL, which a driver might refuse to prepare. It keeps the
 * parameters, and leaves the options and the results to a plain statement.
 */
final class AdminPreparedStatement implements InvocationHandler {
  private final SluiceStatement plain;
  private final String sql;
  private final Preparer preparer;
  private final CallLog log;

  private AdminPreparedStatement(SluiceStatement plain, String sql, Preparer preparer) {
    this.plain = plain;
    this.sql = sql;
    this.preparer = preparer;
    this.log = new CallLog(plain.pinning());
  }

  static PreparedStatement create(SluiceConnection connection, String sql, Preparer preparer)
      throws SQLException {
    SluiceStatement plain = SluiceStatement.create(connection);
    plain.open(real -> real.createStatement());
    return Proxies.proxy(PreparedStatement.class, new AdminPreparedStatement(plain, sql, preparer));
  }

  static SQLException notInBatch() {
    return Failure.UNSUPPORTED.because("Sluice's own statements cannot be part of a batch");
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? Proxies.NO_ARGUMENTS : given;
    if (Proxies.answers(method)) {
      return Proxies.answer(proxy, method, arguments, "a statement that Sluice answers");
    } else if (method.getDeclaringClass() != PreparedStatement.class) {
      return Proxies.invoke(plain, method, arguments);
    }
    plain.checkOpen();
    if (method.getName().startsWith("set") || method.getName().equals("clearParameters")) {
      log.add(RecordedCall.signature(method), arguments);
      return null;
    }
    PreparedStatement self = (PreparedStatement) proxy;
    return switch (method.getName()) {
      case "execute" -> run(self, Returns.WHETHER_ROWS);
      case "executeQuery" -> run(self, Returns.ROWS);
      case "executeLargeUpdate" -> run(self, Returns.COUNT);
      case "executeUpdate" -> ((Number) run(self, Returns.COUNT)).intValue();
      case "getMetaData" -> null; // JDBC's answer for what is not known before the execution.
      case "addBatch" -> throw notInBatch();
      default -> throw Proxies.unsupported(method);
    };
  }

  private Object run(PreparedStatement self, Returns returns) throws SQLException {
    Map<Object, RecordedCall> parameters = log.latest();
    AdminExecution execution = new AdminExecution(plain, returns, self, preparer, parameters);
    AdminScript script =
        plain.answersAdminSql()
            ? AdminScript.parse(sql, plain.session, index -> valueOf(parameters.get(index)))
            : null;
    if (script != null) {
      return execution.run(script);
    }
    List<Integer> all = IntStream.rangeClosed(1, log.parameters().size()).boxed().toList();
    return execution.pass(new Client.Text(sql, List.of(), all));
  }

  /** Null for a parameter that has not been set. */
  static @Nullable Object valueOf(@Nullable RecordedCall call) {
    return call == null ? null : call.value();
  }
}
