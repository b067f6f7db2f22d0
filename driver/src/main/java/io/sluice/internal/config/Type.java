package io.sluice.internal.config;

import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The kinds of value that settings take: how each is read, and how it is shown. */
public enum Type {
  SWITCH("on or off"),
  MODE("enforce, observe or off"),
  SHARE("min, low, medium, high or max"),
  KIND("select, insert, update, delete, merge, call or other"),
  RELEASE("transaction, trusted or close"),
  DIALECT(DialectName.CHOICES),
  SCOPE("local or cluster"),
  REDIS("redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS"),
  WORD("up to 64 letters, digits, dots, dashes and underscores"),
  COUNT("1 to 100000"),
  PERCENTAGE("0 to 100"),
  LIMIT("1 to 1000000000, or -1"),
  WAITERS("0 to 1000000000, or -1"),
  COST("a number, 0 or more, or -1"),
  COST_LIMIT("a number above 0, or -1"),
  DURATION("a duration"),
  TIME_LIMIT("a duration, or -1"),
  MEMORY("an amount of memory"),
  MEMORY_LIMIT("an amount of memory, or -1"),
  PRIORITY("0 to 39, lowest, low, normal or high"),
  PARALLELISM("0 to 1024, or auto"),
  QUEUE("a queue's name"),
  NAME("a name"),
  NAMES("names, with commas between"),
  TEXT("text");

  private static final String NO_LIMIT = "-1";
  private static final int LONGEST_NUMBER = 40;

  private final String expected;

  Type(String expected) {
    this.expected = expected;
  }

  /** The values that it takes, in words. */
  public String expected() {
    return expected;
  }

  /** Whether any character can be part of a value, so that a stray one would go unnoticed. */
  boolean isFreeText() {
    return this == TEXT;
  }

  /**
   * Reads a value.
   *
   * @throws IllegalArgumentException saying what was expected
   */
  Object parse(String text) {
    String word = Text.normal(text);
    if (word.isEmpty() && this != NAMES) {
      throw bad("");
    }
    boolean none = isNoLimit(word);
    return switch (this) {
      case SWITCH -> isOn(word);
      case MODE -> constant(word, Mode.values());
      case SHARE -> constant(word, QueueWeight.values());
      case KIND -> constant(word, Kind.values());
      case RELEASE -> constant(word, PoolRelease.values());
      case DIALECT -> constant(word, DialectName.values());
      case SCOPE -> oneOf(word, List.of("local", "cluster"));
      case REDIS -> redis(text);
      case WORD -> plainWord(word);
      case COUNT -> whole(word, 1, 100_000);
      case PERCENTAGE -> whole(word, 0, 100);
      case LIMIT -> none ? Settings.NONE : whole(word, 1, 1_000_000_000);
      case WAITERS -> none ? Settings.NONE : whole(word, 0, 1_000_000_000);
      case COST, COST_LIMIT -> cost(word);
      case DURATION -> Durations.parse(word);
      case TIME_LIMIT -> none ? Settings.NONE : Durations.parse(word);
      case MEMORY -> Values.memory(word);
      case MEMORY_LIMIT -> none ? Settings.NONE : Values.memory(word);
      case PRIORITY -> Values.priority(word);
      case PARALLELISM -> Values.parallelism(word);
      case QUEUE -> Text.lower(text);
      case NAME -> word;
      case NAMES -> names(word);
      case TEXT -> text.strip();
    };
  }

  /** Writes a value so that {@link #parse} reads it. */
  String text(Object value) {
    if (value.equals(Settings.NONE) || value.equals(Double.POSITIVE_INFINITY)) {
      return NO_LIMIT;
    }
    return switch (this) {
      case SWITCH -> value.equals(true) ? "on" : "off";
      case MODE, SHARE, KIND, RELEASE, DIALECT -> Text.lower(value.toString());
      case COST, COST_LIMIT ->
          BigDecimal.valueOf((Double) value).stripTrailingZeros().toPlainString();
      case DURATION, TIME_LIMIT -> Durations.text((Long) value);
      case MEMORY, MEMORY_LIMIT -> Values.memoryText((Long) value);
      case PARALLELISM -> value.equals(Values.AUTO) ? "auto" : value.toString();
      case NAMES -> String.join(",", ((Set<?>) value).toArray(new String[0]));
      default -> value.toString();
    };
  }

  /** A value as it is stored. Earlier releases, which share the overlay, read only a plain -1. */
  String stored(String text) {
    if (!expected.endsWith(NO_LIMIT) || !isNoLimit(text.strip())) {
      return text;
    }
    return text(parse(text));
  }

  /** Greenplum's guides write -1.0. */
  private static boolean isNoLimit(String word) {
    return word.startsWith(NO_LIMIT) && word.matches("-1(\\.0*)?");
  }

  /** A value as a message may quote it. */
  String quote(String text) {
    return "'" + (this == REDIS ? RedisUri.HIDDEN : Text.printable(text)) + "'";
  }

  private RedisUri redis(String text) {
    RedisUri uri = RedisUri.parse(text);
    if (uri == null) {
      throw bad("; percent-encode any punctuation in the password");
    }
    return uri;
  }

  private String plainWord(String word) {
    if (!word.matches("[\\w.-]{1,64}")) {
      throw bad("");
    }
    return word;
  }

  private boolean isOn(String word) {
    List<String> onThenOff = List.of("on", "true", "yes", "1", "off", "false", "no", "0");
    return onThenOff.indexOf(oneOf(word, onThenOff)) < onThenOff.size() / 2;
  }

  private Enum<?> constant(String word, Enum<?>[] constants) {
    List<String> words = new ArrayList<>();
    for (Enum<?> constant : constants) {
      words.add(Text.lower(constant.name()));
    }
    return constants[words.indexOf(oneOf(word, words))];
  }

  private String oneOf(String word, List<String> words) {
    if (!words.contains(word)) {
      throw bad(Text.suggestion(word, words));
    }
    return word;
  }

  private long whole(String word, long min, long max) {
    double number = number(word);
    if (number < min || number > max || number != Math.rint(number)) {
      throw bad("");
    }
    // Much of the world writes a thousand as 1.000.
    if (word.contains(".")) {
      throw bad(", with no point");
    }
    return (long) number;
  }

  private double cost(String word) {
    double cost = number(word);
    if (cost == -1) {
      return this == COST_LIMIT ? Double.POSITIVE_INFINITY : 0;
    }
    if (cost < 0 || Double.isInfinite(cost) || (cost == 0 && this == COST_LIMIT)) {
      throw bad("");
    }
    return cost;
  }

  /** Unlike {@link Double#parseDouble}, this refuses {@code NaN}, {@code 5d} and {@code 0x1p3}. */
  private double number(String word) {
    if (word.length() > LONGEST_NUMBER) {
      throw bad("");
    }
    try {
      return new BigDecimal(word).doubleValue();
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("expected " + expected, e);
    }
  }

  private static Set<String> names(String words) {
    Set<String> names = new TreeSet<>();
    for (String name : words.split(",", -1)) {
      names.add(name.strip());
    }
    names.remove("");
    return Collections.unmodifiableSet(names);
  }

  private IllegalArgumentException bad(String advice) {
    return new IllegalArgumentException("expected " + expected + advice);
  }
}
