package io.sluice.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.internal.engine.Engines;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Values;
import java.net.URLDecoder;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** A {@code jdbc:sluice:} URL and its properties, parted into Sluice's and the real driver's. */
public final class ConnectionRequest {
  public static final String PREFIX = "jdbc:sluice:";
  public static final String CONFIG = "sluice.config";
  public static final String QUEUE = "sluice.queue";
  public static final String PRIORITY = "sluice.query_priority";
  private static final String OWN = "sluice.";

  /** How a driver's URL lists parameters. The first that fits applies. */
  private enum Syntax {
    DB2(":db2:", ':', ";"),
    INFORMIX(":informix-sqli:", ':', ";"),
    TERADATA(":teradata:", '/', ","),
    HIVE(":hive2:", '?', ";?#"),
    QUERY("", '?', "&;"),
    SEMICOLONS("", ';', ";");

    final String scheme;
    final char opener;

    /** What ends a value. The first of these stands between two parameters. */
    final String ends;

    Syntax(String scheme, char opener, String ends) {
      this.scheme = scheme;
      this.opener = opener;
      this.ends = ends;
    }

    /** Null if no parameter follows the character at this position. */
    static @Nullable Syntax after(StringBuilder url, int at) {
      char mark = url.charAt(at);
      boolean startsHost = at > 0 && mark == '/' && url.charAt(at - 1) == '/';
      for (Syntax syntax : values()) {
        if ((mark == syntax.opener || mark == syntax.ends.charAt(0))
            && !startsHost
            && url.lastIndexOf(syntax.scheme, at) >= 0) {
          return syntax;
        }
      }
      return null;
    }
  }

  /** The real URL, byte for byte, less Sluice's parameters. */
  public final String url;

  /** A copy of the caller's properties, less Sluice's. */
  public final Properties properties = new Properties();

  private final Map<String, String> own = new HashMap<>();

  public ConnectionRequest(String sluiceUrl, @Nullable Properties given) throws SQLException {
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
    boolean whole = rest.startsWith("jdbc:") || rest.startsWith("jdbc-"); // As jdbc-secretsmanager:
    url = withoutOwnParameters(whole ? rest : "jdbc:" + rest);
  }

  public static boolean hasPrefix(String url) {
    return url.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
  }

  /** {@link DriverManager} hides the drivers of other class loaders, and finds no late ones. */
  public @Nullable Driver realDriver() throws SQLException {
    Driver driver = accepting(DriverManager.getDrivers().asIterator(), url);
    if (driver == null) {
      driver = accepting(ServiceLoader.load(Driver.class).iterator(), url);
    }
    ClassLoader own = ConnectionRequest.class.getClassLoader();
    return driver != null
        ? driver
        : accepting(ServiceLoader.load(Driver.class, own).iterator(), url);
  }

  private static @Nullable Driver accepting(Iterator<Driver> drivers, String url)
      throws SQLException {
    while (drivers.hasNext()) {
      try {
        Driver driver = drivers.next();
        if (driver.acceptsURL(url)) {
          return driver;
        }
      } catch (ServiceConfigurationError e) {
        Log.get().debug("Passed over a driver that cannot be loaded", e);
      }
    }
    return null;
  }

  /** The part of the URL that picks the driver, which unlike the rest holds no password. */
  public String scheme() {
    int end = "jdbc:".length();
    while (end < url.length() && Character.isLetterOrDigit(url.charAt(end))) {
      end++;
    }
    return url.substring(0, end) + ":";
  }

  public @Nullable String value(String name) {
    return own.get(name);
  }

  public Options options() throws SQLException {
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
        Engines.findSettings(own.get(CONFIG)),
        queue == null ? null : queue.toLowerCase(Locale.ROOT),
        level);
  }

  /** The URL's value wins over a property. */
  private String withoutOwnParameters(String real) throws SQLException {
    StringBuilder kept = new StringBuilder(real);
    int at = 0;
    while (at < kept.length()) {
      Syntax syntax = isOwnAt(kept, at + 1) ? Syntax.after(kept, at) : null;
      if (syntax == null) {
        at = next(kept, at);
        continue;
      }
      int end = at + 1;
      while (end < kept.length() && syntax.ends.indexOf(kept.charAt(end)) < 0) {
        end = next(kept, end);
      }
      String[] pair = kept.substring(at + 1, end).split("=", 2);
      String value = pair.length < 2 ? "" : pair[1];
      keep(pair[0], syntax == Syntax.QUERY ? decode(pair[0], value) : withoutBraces(value));
      // The next parameter takes this one's place, which may be the first of its list.
      boolean separated = end < kept.length() && kept.charAt(end) == syntax.ends.charAt(0);
      if (separated && end + 1 < kept.length()) {
        kept.delete(at + 1, end + 1);
      } else {
        kept.delete(at, separated && kept.charAt(at) != kept.charAt(end) ? end + 1 : end);
      }
    }
    return kept.toString();
  }

  /** The next position, which is past any value in braces, as SQL Server writes a password. */
  private static int next(StringBuilder url, int at) {
    if (url.charAt(at) != '=' || at + 1 == url.length() || url.charAt(at + 1) != '{') {
      return at + 1;
    }
    int close = url.indexOf("}", at);
    while (close >= 0 && close + 1 < url.length() && url.charAt(close + 1) == '}') {
      close = url.indexOf("}", close + 2);
    }
    return close < 0 ? at + 1 : close + 1;
  }

  private static String withoutBraces(String value) {
    return value.startsWith("{") && value.endsWith("}")
        ? value.substring(1, value.length() - 1).replace("}}", "}")
        : value;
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
