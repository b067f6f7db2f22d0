package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.text;

import io.sluice.internal.config.Band;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SET and SHOW ADB_CONFIG: AnalyticDB for MySQL's names for the band limits. */
final class AdbConfig {
  private static final String ENABLE = "xihe_env_query_priority_queue_enable";
  private static final Pattern LIMIT =
      Pattern.compile(
          "(?:(.+)\\.)?xihe_env_query_(etl|low_priority|normal|high)_max_(concurrent|queued)_size");

  private AdbConfig() {}

  static Command parseSet(Words in) throws SQLException {
    String name = in.key("a parameter");
    String value = in.assignment();
    return caller ->
        caller.change(
            "SET ADB_CONFIG",
            store -> store.change(Collections.singletonMap(key(name, store.current()), value)));
  }

  static Command.Local parseShow(Words in) throws SQLException {
    in.expect("KEY");
    in.expect("=");
    String name = in.term(1).equals(".") ? in.key("a parameter") : in.value();
    in.expectEnd();
    return caller -> {
      Settings settings = caller.settings();
      String value = settings.show(key(name.toLowerCase(Locale.ROOT), settings)).orElseThrow();
      String shown = name.equalsIgnoreCase(ENABLE) ? String.valueOf(value.equals("on")) : value;
      return Answer.of(new Table(List.of(text("key"), text("value")), List.of(row(name, shown))));
    };
  }

  /** Sluice's key for a parameter, whose resource group is a queue. */
  private static String key(String name, Settings settings) throws SQLException {
    if (name.equals(ENABLE)) {
      return Setting.BANDS.pattern();
    }
    Matcher parts = LIMIT.matcher(name);
    if (!parts.matches()) {
      throw Failure.UNDEFINED.because(
          "unrecognized ADB_CONFIG parameter: expected XIHE_ENV_QUERY_PRIORITY_QUEUE_ENABLE or"
              + " [queue.]XIHE_ENV_QUERY_{ETL|LOW_PRIORITY|NORMAL|HIGH}_MAX_{CONCURRENT|QUEUED}_SIZE");
    }
    Band band =
        switch (parts.group(2)) {
          case "etl" -> Band.LOWEST;
          case "low_priority" -> Band.LOW;
          case "normal" -> Band.NORMAL;
          default -> Band.HIGH;
        };
    boolean queued = parts.group(3).equals("queued");
    String queue = parts.group(1);
    if (queue == null) {
      return (queued ? Setting.BAND_MAX_QUEUED : Setting.BAND_MAX_CONCURRENT).key("", band);
    }
    QueueDdl.requireQueue(queue, settings);
    return (queued ? Setting.QUEUE_BAND_MAX_QUEUED : Setting.QUEUE_BAND_MAX_CONCURRENT)
        .key(queue, band);
  }
}
