package io.sluice.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SluiceDataSource;
import io.sluice.internal.config.ConfigSource;
import io.sluice.testing.Way;
import java.io.InputStream;
import java.io.Reader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.URI;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.RowIdLifetime;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Walks every method of every wrapped interface. No real driver implements them all, so the driver
 * here is one that notes each call and answers it with a raw object.
 */
class DelegationTest {
  private static final Set<Class<?>> WRAPPED =
      Set.of(
          Connection.class,
          Statement.class,
          PreparedStatement.class,
          CallableStatement.class,
          ResultSet.class,
          DatabaseMetaData.class);

  private record Call(Method method, List<Object> arguments, Object answer) {}

  private final List<Call> calls = new ArrayList<>();
  private DataSource dataSource;

  static Stream<Arguments> interfaces() {
    return WRAPPED.stream()
        .flatMap(type -> Stream.of(Way.values()).map(way -> Arguments.of(type, way)));
  }

  @ParameterizedTest
  @MethodSource("interfaces")
  void everyMethodReachesTheDriverAndLetsNoRawObjectOut(Class<?> type, Way way) throws Exception {
    for (Method method : type.getMethods()) {
      if (Modifier.isStatic(method.getModifiers())) {
        continue;
      }
      try (Connection connection = connect(way)) {
        Object wrapper = wrapper(connection, type);
        assertThat(wrapper.getClass().getInterfaces()).contains(type);
        Object[] arguments = new Object[method.getParameterCount()];
        for (int i = 0; i < arguments.length; i++) {
          arguments[i] = sample(method.getParameterTypes()[i], i + 1);
        }
        calls.clear();
        Object result = method.invoke(wrapper, arguments);
        Call call =
            calls.stream()
                .filter(each -> each.method.getName().equals(method.getName()))
                .findFirst()
                .orElseThrow(() -> new AssertionError(method + " did not reach the driver"));
        assertThat(call.method.getParameterTypes())
            .as("%s", method)
            .isEqualTo(method.getParameterTypes());
        assertThat(call.arguments.toArray()).as("%s", method).isEqualTo(arguments);
        if (!method.getName().equals("unwrap")
            && WRAPPED.stream().anyMatch(each -> each.isInstance(call.answer))) {
          assertThat(result).as("%s", method).isInstanceOf(Delegating.class);
          assertThat(connectionOf(result)).as("%s", method).isSameAs(connection);
        } else {
          assertThat(result).as("%s", method).isEqualTo(call.answer);
        }
      }
    }
  }

  private Connection connect(Way way) throws Exception {
    if (way == Way.URL) {
      return UrlConnections.open(() -> raw(Connection.class), "", Options.of(ConfigSource.NONE));
    }
    if (dataSource == null) {
      dataSource = SluiceDataSource.wrap(raw(DataSource.class));
    }
    return dataSource.getConnection();
  }

  private static Object wrapper(Connection connection, Class<?> type) throws Exception {
    Map<Class<?>, Object> all =
        Map.of(
            Connection.class, connection,
            Statement.class, connection.createStatement(),
            PreparedStatement.class, connection.prepareStatement("select a from t"),
            CallableStatement.class, connection.prepareCall("{call p()}"),
            ResultSet.class, connection.createStatement().executeQuery("select a from t"),
            DatabaseMetaData.class, connection.getMetaData());
    return all.get(type);
  }

  private static Object connectionOf(Object wrapper) throws Exception {
    if (wrapper instanceof ResultSet rows) {
      return rows.getStatement().getConnection();
    } else if (wrapper instanceof Statement statement) {
      return statement.getConnection();
    }
    return wrapper instanceof DatabaseMetaData metaData ? metaData.getConnection() : wrapper;
  }

  private <T> T raw(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, given) -> {
              switch (method.getName()) {
                case "equals" -> {
                  return proxy == given[0];
                }
                case "hashCode" -> {
                  return System.identityHashCode(proxy);
                }
                case "toString" -> {
                  return "raw " + type.getSimpleName();
                }
                default -> {
                  Object answer = answer(method);
                  calls.add(
                      new Call(method, given == null ? List.of() : Arrays.asList(given), answer));
                  return answer;
                }
              }
            }));
  }

  private Object answer(Method method) throws Exception {
    return switch (method.getName()) {
      case "isWrapperFor", "isClosed" -> false;
      case "getFetchSize" -> 0;
      case "unwrap" -> raw(Connection.class);
      // Any value could be a cursor.
      case "getObject" -> raw(ResultSet.class);
      default -> sample(method.getReturnType(), 9);
    };
  }

  @SuppressWarnings("JavaUtilDate")
  private Object sample(Class<?> type, int seed) throws Exception {
    if (type == void.class) {
      return null;
    } else if (type.isArray()) {
      return Array.newInstance(type.getComponentType(), seed);
    } else if (type == Executor.class) {
      return (Executor) Runnable::run;
    } else if (type.isInterface()) {
      return raw(type);
    }
    List<Object> samples =
        List.of(
            "select a from t" + seed,
            true,
            (byte) seed,
            (short) seed,
            seed,
            (long) seed,
            (float) seed,
            (double) seed,
            BigDecimal.valueOf(seed),
            new Date(seed),
            new Time(seed),
            new Timestamp(seed),
            Calendar.getInstance(),
            URI.create("file:/" + seed).toURL(),
            InputStream.nullInputStream(),
            Reader.nullReader(),
            new Properties(),
            new SQLWarning(),
            RowIdLifetime.ROWID_VALID_OTHER,
            Comparable.class);
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    return samples.stream().filter(boxed::isInstance).findFirst().orElseThrow();
  }
}
