package io.sluice.internal.jdbc;

import io.sluice.internal.admin.Table;
import java.io.StringReader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Table} as a read-only result set that can scroll. */
final class TableResultSet implements InvocationHandler {
  private final Table table;
  private final int size;
  private final Statement statement;
  private final AdminResults owner;

  /** From 0, before the first row, to one past the last. */
  private int row;

  private boolean wasNull;
  private boolean closed;

  private TableResultSet(Table table, Statement statement, AdminResults owner) {
    this.table = table;
    this.size = table.rows().size();
    this.statement = statement;
    this.owner = owner;
  }

  /** {@code maxRows} is 0 for all. */
  static ResultSet of(Table table, int maxRows, Statement statement, AdminResults owner) {
    boolean cut = maxRows > 0 && maxRows < table.rows().size();
    Table shown = cut ? new Table(table.columns(), table.rows().subList(0, maxRows)) : table;
    return Proxies.proxy(ResultSet.class, new TableResultSet(shown, statement, owner));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? Proxies.NO_ARGUMENTS : given;
    String name = method.getName();
    if (Proxies.answers(method)) {
      return Proxies.answer(proxy, method, arguments, "a result of Sluice's own");
    } else if (name.equals("isClosed")) {
      return closed || owner.isClosed();
    } else if (name.equals("close")) {
      closed = true;
      owner.completed((ResultSet) proxy);
      return null;
    } else if (closed || owner.isClosed()) {
      throw new SQLException("The result set is closed", "55000");
    }
    return name.startsWith("get") && arguments.length > 0
        ? get(method, arguments)
        : call(method, arguments);
  }

  private @Nullable Object call(Method method, Object[] arguments) throws SQLException {
    return switch (method.getName()) {
      case "next" -> moveTo(row + 1L);
      case "previous" -> moveTo(row - 1L);
      case "first" -> moveTo(1);
      case "last" -> moveTo(size);
      case "beforeFirst" -> moveTo(0);
      case "afterLast" -> moveTo(size + 1L);
      case "relative" -> moveTo((long) row + (int) arguments[0]);
      case "absolute" -> moveTo((int) arguments[0] + ((int) arguments[0] < 0 ? size + 1L : 0));
      case "isBeforeFirst" -> size > 0 && row == 0;
      case "isAfterLast" -> size > 0 && row > size;
      case "isFirst" -> onRow() && row == 1;
      case "isLast" -> onRow() && row == size;
      case "getRow" -> onRow() ? row : 0;
      case "wasNull" -> wasNull;
      case "findColumn" -> column(arguments[0]) + 1;
      case "getMetaData" -> TableMetaData.of(table);
      case "getStatement" -> statement;
      case "getType" -> ResultSet.TYPE_SCROLL_INSENSITIVE;
      case "getConcurrency" -> ResultSet.CONCUR_READ_ONLY;
      case "getHoldability" -> ResultSet.HOLD_CURSORS_OVER_COMMIT;
      case "getFetchDirection" -> ResultSet.FETCH_FORWARD;
      case "getFetchSize" -> 0;
      case "rowUpdated", "rowInserted", "rowDeleted" -> false;
      case "getWarnings", "clearWarnings", "setFetchSize", "setFetchDirection" -> null;
      default -> throw Proxies.unsupported(method);
    };
  }

  private boolean moveTo(long target) {
    row = (int) Math.max(0, Math.min(target, size + 1L));
    return onRow();
  }

  private boolean onRow() {
    return row >= 1 && row <= size;
  }

  /** The place, from 0, of a column that is given by its label or its number. */
  private int column(@Nullable Object which) throws SQLException {
    if (which instanceof Integer number) {
      return TableMetaData.place(table, number);
    }
    List<Table.Column> columns = table.columns();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equalsIgnoreCase((String) which)) {
        return i;
      }
    }
    throw new SQLException("There is no column " + which, "42703");
  }

  private @Nullable Object get(Method method, Object[] arguments) throws SQLException {
    int column = column(arguments[0]);
    if (!onRow()) {
      throw new SQLException("The result set is not on a row", "24000");
    }
    Object value = table.rows().get(row - 1).get(column);
    wasNull = value == null;
    Class<?> type =
        arguments.length > 1 && arguments[1] instanceof Class<?> asked
            ? asked
            : method.getReturnType();
    if (value == null) {
      return type.isPrimitive() ? convert(0L, type) : null;
    }
    try {
      return convert(value, type);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new SQLDataException(
          "Cannot read the column " + table.columns().get(column).name() + " as " + type.getName(),
          "22018",
          e);
    }
  }

  private static Object convert(Object value, Class<?> type) {
    if (type.isInstance(value)) {
      return value;
    }
    String text =
        value instanceof Double real
            ? BigDecimal.valueOf(real).stripTrailingZeros().toPlainString()
            : value.toString();
    return switch (type.getSimpleName()) {
      case "String" -> text;
      case "Reader" -> new StringReader(text);
      case "boolean", "Boolean" -> isTrue(text);
      case "byte", "Byte" -> new BigDecimal(text).toBigInteger().byteValueExact();
      case "short", "Short" -> new BigDecimal(text).toBigInteger().shortValueExact();
      case "int", "Integer" -> new BigDecimal(text).toBigInteger().intValueExact();
      case "long", "Long" -> new BigDecimal(text).toBigInteger().longValueExact();
      case "float", "Float" -> new BigDecimal(text).floatValue();
      case "double", "Double" -> new BigDecimal(text).doubleValue();
      case "BigInteger" -> new BigDecimal(text).toBigInteger();
      case "BigDecimal" -> new BigDecimal(text);
      default -> throw new IllegalArgumentException("not text, a number or a boolean");
    };
  }

  private static boolean isTrue(String text) {
    return switch (text) {
      case "on", "true" -> true;
      case "off", "false" -> false;
      default -> new BigDecimal(text).signum() != 0;
    };
  }
}
