package io.sluice.internal.usage;

import io.sluice.internal.runtime.Log;
import org.jspecify.annotations.Nullable;

/** Users' names for tags and tenants, which can be any text. */
public final class Names {
  /** That of the row for all who are not kept by name. */
  public static final String OTHER = "(other)";

  private static final int LONGEST = 128;

  private Names() {}

  /** Short enough to keep. The hash keeps apart long names that begin alike. */
  static @Nullable String bounded(@Nullable String name) {
    return name == null || name.length() <= LONGEST
        ? name
        : name.substring(0, LONGEST) + name.hashCode();
  }

  /** Short, on one line, and unlike {@link #OTHER}. */
  public static @Nullable String shown(@Nullable String name) {
    if (name == null) {
      return null;
    }
    int end = Math.min(name.length(), LONGEST);
    end -= end < name.length() && Character.isHighSurrogate(name.charAt(end - 1)) ? 1 : 0;
    String cut = Log.oneLine(name.substring(0, end));
    return cut.equals(OTHER) ? '"' + cut + '"' : cut;
  }
}
