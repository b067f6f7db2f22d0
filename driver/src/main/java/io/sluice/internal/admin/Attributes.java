package io.sluice.internal.admin;

import io.sluice.internal.config.Key;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The list in brackets of a statement about a queue or a rule, as changes of its keys. */
final class Attributes {
  private final String group;
  private final String name;
  private final String what;
  private final Map<String, @Nullable String> edits = new HashMap<>();

  private Attributes(String group, String name, String what) {
    this.group = group;
    this.name = name;
    this.what = what;
  }

  static Attributes ofQueue(String name) {
    return new Attributes("queue", name, "resource queue");
  }

  static Attributes ofRule(String name) {
    return new Attributes("rule", name, "queue rule");
  }

  /** By whole key. A null value removes it. */
  Map<String, @Nullable String> edits() {
    return edits;
  }

  void read(Words in, boolean withValues) throws SQLException {
    in.expect("(");
    do {
      String attribute = in.key("an attribute");
      if (withValues) {
        in.expect("=");
      }
      put(attribute, withValues ? in.value() : null);
    } while (in.take(","));
    if (!in.take(")")) {
      throw in.expected("\",\" or \")\"");
    }
  }

  void put(String attribute, @Nullable String value) throws SQLException {
    String key = group + "." + name + "." + attribute;
    Key known = Key.parse(key);
    if (known == null || !known.name().equals(name)) {
      throw Failure.SYNTAX.because(
          "option \"" + attribute + "\" is not a valid " + what + " option");
    } else if (edits.containsKey(key)) {
      throw Failure.SYNTAX.because("conflicting or redundant options: " + attribute);
    }
    edits.put(key, value);
  }
}
