package io.sluice;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.engine.Errors;
import io.sluice.internal.jdbc.Options;
import io.sluice.internal.sql.Values;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** A {@code jdbc:sluice:} URL and its properties, parted into Sluice's and the real driver's. */
final class ConnectionRequest {
  static final String PREFIX = "jdbc:sluice:";
  static final String CONFIG = "sluice.config";
  static final String QUEUE = "sluice.queue";
  static final String PRIORITY = "sluice.query_priority";
  private static final String OWN = "sluice.";

  /** The real URL, byte for byte, less Sluice's parameters. */
  final String url;

  /** A copy of the caller's properties, less Sluice's. */
  final Properties properties = new Properties();

  private final Map<String, String> own = new HashMap<>();

  ConnectionRequest(String sluiceUrl, @Nullable Properties given) throws SQLException {
    if (given != null) {
      properties.putAll(given);
      for (String name : given.stringPropertyNames()) { // Includes the defaults.
        properties.putIfAbsent(name, given.getProperty(name));
      }
      for (Object key : properties.keySet().toArray()) {
        if (key instanceof String name && isOwnAt(name, 0)) {
          keep(name, String.valueOf(properties.remove(key)));
        }
      }
    }
    String rest = sluiceUrl.substring(PREFIX.length());
    url = withoutOwnParameters(rest.startsWith("jdbc:") ? rest : "jdbc:" + rest);
  }

  /** The part of the URL that picks the driver, which unlike the rest holds no password. */
  String scheme() {
    int end = "jdbc:".length();
    while (end < url.length() && Character.isLetterOrDigit(url.charAt(end))) {
      end++;
    }
    return url.substring(0, end) + ":";
  }

  @Nullable String value(String name) {
    return own.get(name);
  }

  Options options() throws SQLException {
    for (String name : own.keySet()) {
      if (!List.of(CONFIG, QUEUE, PRIORITY).contains(name)) {
        throw Errors.badConfiguration(
            "%s is not a connection property: those are %s, %s and %s, and all else goes in the settings file"
                .formatted(name, CONFIG, QUEUE, PRIORITY));
      }
    }
    String queue = own.get(QUEUE);
    String priority = own.get(PRIORITY);
    int level;
    try {
      level = priority == null ? Values.UNSET : Values.priority(priority);
    } catch (IllegalArgumentException e) {
      throw Errors.badConfiguration(PRIORITY + ": " + e.getMessage());
    }
    return new Options(
        ConfigSource.find(own.get(CONFIG)),
        queue == null ? null : queue.toLowerCase(Locale.ROOT),
        level);
  }

  /**
   * Takes out {@code ?k=v}, {@code &k=v} and {@code ;k=v}. The URL's value wins over a property.
   */
  private String withoutOwnParameters(String real) throws SQLException {
    StringBuilder kept = new StringBuilder(real);
    int at = 0;
    while (at < kept.length()) {
      char separator = kept.charAt(at);
      if ("?&;".indexOf(separator) < 0 || !isOwnAt(kept, at + 1)) {
        at++;
        continue;
      }
      String ends = separator == ';' ? ";" : "&;";
      int end = at + 1;
      while (end < kept.length() && ends.indexOf(kept.charAt(end)) < 0) {
        end++;
      }
      String[] pair = kept.substring(at + 1, end).split("=", 2);
      String value = pair.length < 2 ? "" : pair[1];
      keep(pair[0], separator == ';' ? value : decode(pair[0], value));
      int shift = separator == '?' && end < kept.length() && kept.charAt(end) == '&' ? 1 : 0;
      kept.delete(at + shift, end + shift);
    }
    return kept.toString();
  }

  /** A tool that lists the properties sends the ones left blank as empty text. */
  private void keep(String name, String value) {
    if (!value.isBlank()) {
      own.put(name.strip().toLowerCase(Locale.ROOT), value.strip());
    }
  }

  private static String decode(String name, String value) throws SQLException {
    try {
      return URLDecoder.decode(value.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw Errors.badConfiguration(name + ": write a % in a URL as %25");
    }
  }

  private static boolean isOwnAt(CharSequence text, int at) {
    return at + OWN.length() <= text.length()
        && OWN.equalsIgnoreCase(text.subSequence(at, at + OWN.length()).toString());
  }
}
