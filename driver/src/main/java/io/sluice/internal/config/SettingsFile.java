package io.sluice.internal.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The user's file, with the habits of hand-written files taken out: letter case, spaces, quotes and
 * trailing comments.
 *
 * @param values by lower-case key, in the file's order
 * @param problems those of syntax, to be reported together with those of meaning
 * @param warnings one for each of the file's values that the application overrides
 */
record SettingsFile(
    String name, Map<String, String> values, List<String> problems, List<String> warnings) {
  static final SettingsFile EMPTY = new SettingsFile("settings", Map.of(), List.of(), List.of());

  static SettingsFile parse(FileSnapshot content) throws ConfigException {
    String file = content.file();
    Map<String, String> values = new LinkedHashMap<>();
    List<String> problems = new ArrayList<>();
    List<Map.Entry<String, String>> entries = content.entries();
    refuseOtherFormats(file, entries);
    for (Map.Entry<String, String> entry : entries) {
      String key = Text.lower(plain(entry.getKey()));
      Key known = Key.parse(key);
      String value = plain(entry.getValue());
      int end = endOfQuotes(value);
      int comment = startOfComment(value);
      if (end > 0) {
        value = value.substring(1, end);
      } else if (known != null && !known.setting().type().isFreeText() && isQuoted(value)) {
        problems.add(RawSettings.line(file, key, "quotes must enclose the whole value"));
      } else if (comment >= 0 && known != null && known.setting().type().isFreeText()) {
        problems.add(
            RawSettings.line(
                file, key, "the # may be a comment or part of the text; put the text in quotes"));
      } else if (comment >= 0) {
        value = value.substring(0, comment).strip();
      }
      String earlier = values.put(key, value);
      if (known != null && earlier != null && !earlier.equals(value)) {
        problems.add(
            RawSettings.line(
                file, key, "is set twice, to different values (keys ignore letter case)"));
      }
    }
    return new SettingsFile(file, values, problems, List.of());
  }

  /** The warning for the file's value of a known key, which something else overrides. */
  String overridden(String key, Key known, String by) {
    String value = known.setting().type().quote(requireNonNull(values.get(key)));
    return RawSettings.line(name, key, value + " has no effect, because it is overridden by " + by);
  }

  /**
   * Properties.load reads any text at all, so other formats show only in the keys that it finds.
   */
  private static void refuseOtherFormats(String file, List<Map.Entry<String, String>> entries)
      throws ConfigException {
    for (Map.Entry<String, String> entry : entries) {
      String key = Text.normal(entry.getKey());
      boolean heading =
          entry.getValue().isBlank()
              && List.of(
                      "sluice",
                      "queue",
                      "queues",
                      "role",
                      "roles",
                      "rule",
                      "rules",
                      "band",
                      "database",
                      "---")
                  .contains(key);
      if (heading || key.startsWith("[") || key.startsWith("{") || key.startsWith("<")) {
        throw new ConfigException(
            file,
            "is not a properties file: YAML, JSON, XML and [sections] are not read; write each key"
                + " in full, as in queue.reports.active_statements = 2");
      }
    }
  }

  /** Where the closing quote is, if quotes enclose all but a trailing comment; else -1. */
  private static int endOfQuotes(String value) {
    if (!isQuoted(value)) {
      return -1;
    }
    int end = value.indexOf(value.charAt(0), 1);
    String rest = value.substring(end + 1).strip();
    return rest.isEmpty() || rest.startsWith("#") ? end : -1;
  }

  /** Text copied from a web page has no-break spaces, with which a pattern would never match. */
  private static String plain(String text) {
    return text.replace('\u00A0', ' ').strip();
  }

  private static boolean isQuoted(String value) {
    return value.startsWith("\"") || value.startsWith("'");
  }

  private static int startOfComment(String value) {
    int at = value.indexOf('#');
    while (at > 0 && !Character.isWhitespace(value.charAt(at - 1))) {
      at = value.indexOf('#', at + 1);
    }
    return at;
  }
}
