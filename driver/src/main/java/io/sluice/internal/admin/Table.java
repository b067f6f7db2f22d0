package io.sluice.internal.admin;

import java.sql.JDBCType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plain rows. A cell is null, or the {@code String}, {@code Long} or {@code Double} of its column.
 */
public record Table(List<Column> columns, List<List<@Nullable Object>> rows) {
  /** A column's label, in lower case, and its type: VARCHAR, BIGINT or DOUBLE. */
  public record Column(String name, JDBCType type) {}

  static Column text(String name) {
    return new Column(name, JDBCType.VARCHAR);
  }

  static Column whole(String name) {
    return new Column(name, JDBCType.BIGINT);
  }

  static Column real(String name) {
    return new Column(name, JDBCType.DOUBLE);
  }

  static List<@Nullable Object> row(@Nullable Object... cells) {
    return Arrays.asList(cells);
  }
}
