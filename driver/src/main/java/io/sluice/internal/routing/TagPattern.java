package io.sluice.internal.routing;

import org.jspecify.annotations.Nullable;

/** A pattern for tags. It ignores case, and {@code %} is any run of characters. */
public final class TagPattern {
  private final String[] parts;

  public TagPattern(String pattern) {
    this.parts = pattern.split("%", -1);
  }

  public boolean matches(@Nullable String tag) {
    if (tag == null || parts.length == 1) {
      return parts[0].equalsIgnoreCase(tag);
    }
    String last = parts[parts.length - 1];
    int end = tag.length() - last.length();
    int at = parts[0].length();
    if (at > end || !has(tag, 0, parts[0]) || !has(tag, end, last)) {
      return false;
    }
    for (int i = 1; i < parts.length - 1; i++) {
      while (at <= end && !has(tag, at, parts[i])) {
        at++;
      }
      at += parts[i].length();
    }
    return at <= end;
  }

  private static boolean has(String tag, int at, String part) {
    return tag.regionMatches(true, at, part, 0, part.length());
  }
}
