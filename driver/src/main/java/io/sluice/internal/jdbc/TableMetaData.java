package io.sluice.internal.jdbc;

import io.sluice.internal.admin.Table;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.JDBCType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes the columns of a {@link Table}. */
final class TableMetaData implements InvocationHandler {
  private final Table table;

  private TableMetaData(Table table) {
    this.table = table;
  }

  static ResultSetMetaData of(Table table) {
    return Proxies.proxy(ResultSetMetaData.class, new TableMetaData(table));
  }

  /** The place, from 0, of the column that JDBC numbers from 1. */
  static int place(Table table, int number) throws SQLException {
    if (number < 1 || number > table.columns().size()) {
      throw new SQLException("There is no column " + number, "07009");
    }
    return number - 1;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object @Nullable [] given) throws SQLException {
    Object[] arguments = given == null ? Proxies.NO_ARGUMENTS : given;
    if (Proxies.answers(method)) {
      return Proxies.answer(proxy, method, arguments, "the columns of a result of Sluice's own");
    } else if (method.getName().equals("getColumnCount")) {
      return table.columns().size();
    }
    int place = place(table, (int) arguments[0]);
    JDBCType type = table.columns().get(place).type();
    boolean isText = type == JDBCType.VARCHAR;
    return switch (method.getName()) {
      case "getColumnLabel", "getColumnName" -> table.columns().get(place).name();
      case "getColumnType" -> type.getVendorTypeNumber();
      case "getColumnTypeName" -> type.getName();
      case "getColumnClassName" ->
          (isText ? String.class : type == JDBCType.BIGINT ? Long.class : Double.class).getName();
      case "getColumnDisplaySize" -> width(place);
      case "getPrecision" -> isText ? width(place) : type == JDBCType.BIGINT ? 19 : 17;
      case "getScale" -> 0;
      case "getCatalogName", "getSchemaName", "getTableName" -> "";
      case "isNullable" -> ResultSetMetaData.columnNullable;
      case "isCaseSensitive" -> isText;
      case "isSigned" -> !isText;
      case "isReadOnly" -> true;
      default -> false; // It is not searchable, writable, a currency or an auto-increment.
    };
  }

  /** Tools lay out their columns by this. */
  private int width(int place) {
    int width = table.columns().get(place).name().length();
    for (List<@Nullable Object> row : table.rows()) {
      width = Math.max(width, String.valueOf(row.get(place)).length());
    }
    return width;
  }
}
