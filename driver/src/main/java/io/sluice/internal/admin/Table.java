package io.sluice.internal.admin;

import io.sluice.internal.runtime.Log;
import java.math.BigDecimal;
import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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
    return asText(asMaps());
  }

  /** The same for the result of {@link #asMaps}. */
  public static String asText(List<? extends Map<?, ?>> rows) {
    StringJoiner text = new StringJoiner(System.lineSeparator());
    for (Map<?, ?> row : rows) {
      int width = row.keySet().stream().mapToInt(key -> key.toString().length()).max().orElse(0);
      StringBuilder lines = new StringBuilder();
      row.forEach(
          (column, cell) -> {
            if (cell != null) {
              String value =
                  cell instanceof Double number ? plain(number) : Log.oneLine(cell.toString());
              lines.append(("%-" + (width + 2) + "s%s%n").formatted(column + ":", value));
            }
          });
      text.add(lines);
    }
    return text.toString();
  }

  private static String plain(double number) {
    return Double.isFinite(number) ? BigDecimal.valueOf(number).toPlainString() : "" + number;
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

  /** With a last column that has this text in every row. */
  Table with(String column, String value) {
    List<Column> more = new ArrayList<>(columns);
    more.add(text(column));
    return rearranged(more, Map.of(column, value));
  }

  Table without(String column) {
    return rearranged(columns.stream().filter(one -> !one.name.equals(column)).toList(), Map.of());
  }

  /** With another's rows after its own. Their cells are matched by the names of their columns. */
  Table plus(Table other) {
    List<List<@Nullable Object>> all = new ArrayList<>(rows);
    all.addAll(other.rearranged(columns, Map.of()).rows);
    return new Table(columns, all);
  }

  private Table rearranged(List<Column> wanted, Map<String, String> constants) {
    List<List<@Nullable Object>> made = new ArrayList<>();
    for (Map<String, @Nullable Object> cells : asMaps()) {
      cells.putAll(constants);
      List<@Nullable Object> row = new ArrayList<>();
      wanted.forEach(column -> row.add(cells.get(column.name)));
      made.add(row);
    }
    return new Table(wanted, made);
  }

  /** Sorted by a column of numbers. */
  Table largestFirst(String column) {
    int index = columns.stream().map(Column::name).toList().indexOf(column);
    List<List<@Nullable Object>> sorted = new ArrayList<>(rows);
    sorted.sort(
        Comparator.comparingDouble(
            row -> row.get(index) instanceof Number n ? -n.doubleValue() : 1));
    return new Table(columns, sorted);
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
