package io.sluice.internal.admin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The result of one statement: rows, or else a count. */
public record Answer(@Nullable Table rows, int count, @Nullable String warning) {
  static final Answer DONE = done(null);

  /** Stands for the next result of what was last {@linkplain Client#send sent} to the database. */
  public static final Answer SENT = new Answer(null, -1, null);

  static Answer done(@Nullable String warning) {
    return new Answer(null, 0, warning);
  }

  static Answer of(Table rows) {
    return new Answer(rows, -1, null);
  }

  Answer orWarning(@Nullable String other) {
    return warning != null ? this : new Answer(rows, count, other);
  }

  Map<String, Object> asMap() {
    Map<String, Object> map = new LinkedHashMap<>();
    map.put(rows == null ? "count" : "rows", rows == null ? count : rows.asMaps());
    if (warning != null) {
      map.put("warning", warning);
    }
    return map;
  }

  /** The result of {@link #asMap}, for a person. */
  @SuppressWarnings("unchecked")
  public static String asText(Map<String, Object> answer) {
    List<Map<?, ?>> rows = (List<Map<?, ?>>) answer.get("rows");
    Object warning = answer.get("warning");
    String text = rows != null ? Table.asText(rows) : warning == null ? "Done\n" : "";
    return warning == null ? text : text + warning + "\n";
  }
}
