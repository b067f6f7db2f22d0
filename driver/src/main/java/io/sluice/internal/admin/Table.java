package io.sluice.internal.admin;

import io.sluice.internal.runtime.Log;
import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Plain rows. A cell is null, or the {@code String}, {@code Long} or {@code Double} of its column.
 */
public record Table(List<Column> columns, List<List<@Nullable Object>> rows) {
  /** A column's label, in lower case, and its type: VARCHAR, BIGINT or DOUBLE. */
  public record Column(String name, JDBCType type) {}

  /** For a person: a line for each cell that has a value, and an empty one between rows. */
  public String asText() {
    int width = columns.stream().mapToInt(column -> column.name.length()).max().orElse(0) + 2;
    StringJoiner text = new StringJoiner(System.lineSeparator());
    for (List<@Nullable Object> row : rows) {
      StringBuilder lines = new StringBuilder();
      for (int i = 0; i < columns.size(); i++) {
        if (row.get(i) != null) {
          String value = Log.oneLine(String.valueOf(row.get(i)));
          lines.append(("%-" + width + "s%s%n").formatted(columns.get(i).name + ":", value));
        }
      }
      text.add(lines);
    }
    return text.toString();
  }

  /** Each row by the names of its columns, in their order. */
  public List<Map<String, @Nullable Object>> asMaps() {
    List<Map<String, @Nullable Object>> maps = new ArrayList<>();
    for (List<@Nullable Object> row : rows) {
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      for (int i = 0; i < columns.size(); i++) {
        map.put(columns.get(i).name, row.get(i));
      }
      maps.add(map);
    }
    return maps;
  }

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
