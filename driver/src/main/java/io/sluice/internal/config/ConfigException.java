package io.sluice.internal.config;

import java.util.List;

/** Settings that cannot be used, with all that is wrong with them. */
public final class ConfigException extends Exception {
  /** A file that is not a settings file at all has a problem on every line. */
  static final int MOST_IN_MESSAGE = 100;

  private static final long serialVersionUID = 1L;

  private final String[] problems;

  public ConfigException(List<String> problems) {
    super(message(problems));
    this.problems = problems.toArray(new String[0]);
  }

  ConfigException(String file, String problem) {
    this(List.of(file + ": " + problem));
  }

  /** One line for each problem: {@code FILE: KEY: what is wrong}. */
  public List<String> problems() {
    return List.of(problems);
  }

  private static String message(List<String> problems) {
    int count = problems.size();
    int listed = Math.min(count, MOST_IN_MESSAGE);
    return "Sluice's settings have "
        + (count == 1 ? "a problem" : count + " problems")
        + ":\n  "
        + String.join("\n  ", problems.subList(0, listed))
        + (listed < count ? "\n  and " + (count - listed) + " more" : "");
  }
}
