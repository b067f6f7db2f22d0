package io.sluice.internal.config;

import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** A kind of value that settings take: how it is read, and how it is shown. */
public final class Type<T> {
  private static final String NO_LIMIT = "-1";
  private static final int LONGEST_NUMBER = 40;
  private static final long MOST = 1_000_000_000;

  public static final Type<Boolean> SWITCH =
      ofWord("on or off", Type::isOn, on -> on ? "on" : "off");
  public static final Type<Mode> MODE = ofEnum("enforce, observe or off", Mode.values());
  public static final Type<QueueWeight> WEIGHT =
      ofEnum("min, low, medium, high or max", QueueWeight.values());
  public static final Type<Kind> KIND =
      ofEnum("select, insert, update, delete, merge, call or other", Kind.values());
  public static final Type<PoolRelease> RELEASE =
      ofEnum("transaction, trusted or close", PoolRelease.values());
  public static final Type<DialectName> DIALECT = ofEnum(DialectName.CHOICES, DialectName.values());
  public static final Type<String> SCOPE =
      ofWord(
          "local or cluster", word -> oneOf(word, List.of("local", "cluster")), Object::toString);
  public static final Type<RedisUri> REDIS =
      new Type<>(
          "redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS",
          Type::redis,
          Object::toString);
  public static final Type<String> WORD =
      ofWord(
          "up to 64 letters, digits, dots, dashes and underscores",
          Type::plainWord,
          Object::toString);
  public static final Type<String> DIGEST = ofWord("16 hex digits", Type::digest, Object::toString);
  public static final Type<Long> COUNT = ofWhole("1 to 100000", 1, 100_000);
  public static final Type<Long> PERCENTAGE = ofWhole("0 to 100", 0, 100);

  public static final Type<Long> NUMBER = ofWhole("0 to 1000000000", 0, MOST);

  public static final Type<Long> LIMIT =
      ofWhole("1 to 1000000000", 1, MOST).orNoLimit(Settings.NONE);
  public static final Type<Long> WAITERS =
      ofWhole("0 to 1000000000", 0, MOST).orNoLimit(Settings.NONE);
  public static final Type<Double> COST = ofCost("a number, 0 or more, or -1", 0);
  public static final Type<Double> COST_LIMIT =
      ofCost("a number above 0, or -1", Double.POSITIVE_INFINITY);
  public static final Type<Long> DURATION = ofWord("a duration", Durations::parse, Durations::text);
  public static final Type<Long> TIME_LIMIT = DURATION.orNoLimit(Settings.NONE);
  public static final Type<TimeBudget> BUDGET =
      ofWord("a duration for each period, as in 30s/1m", TimeBudget::parse, TimeBudget::text)
          .orNoLimit(TimeBudget.NONE);
  public static final Type<Instant> INSTANT =
      ofWord("an instant, as in 2030-01-31T18:00:00Z", Type::instant, Object::toString);
  public static final Type<Long> MEMORY =
      ofWord("an amount of memory", Values::memory, Values::memoryText);
  public static final Type<Long> MEMORY_LIMIT = MEMORY.orNoLimit(Settings.NONE);
  public static final Type<Integer> PRIORITY =
      ofWord("0 to 39, lowest, low, normal or high", Values::priority, Object::toString);
  public static final Type<Integer> PARALLELISM =
      ofWord(
          "0 to 1024, or auto",
          Values::parallelism,
          degree -> degree == Values.AUTO ? "auto" : degree.toString());
  public static final Type<String> QUEUE =
      new Type<>("a queue's name", Text::lower, Object::toString);
  public static final Type<String> NAME = new Type<>("a name", Text::normal, Object::toString);
  public static final Type<Set<String>> NAMES =
      ofWord("names, with commas between", Type::names, names -> String.join(",", names));
  public static final Type<String> TEXT = new Type<>("text", String::strip, Object::toString);

  /** Its message goes after what the type expects. */
  @SuppressWarnings("serial")
  private static final class Unexpected extends RuntimeException {
    Unexpected(String advice) {
      super(advice);
    }
  }

  private final String expected;
  private final Function<String, T> reader;
  private final Function<T, String> writer;

  private Type(String expected, Function<String, T> reader, Function<T, String> writer) {
    this.expected = expected;
    this.reader = reader;
    this.writer = writer;
  }

  /** A type to which letter case and surrounding spaces mean nothing. */
  private static <T> Type<T> ofWord(
      String expected, Function<String, T> reader, Function<T, String> writer) {
    return new Type<>(expected, text -> reader.apply(Text.normal(text)), writer);
  }

  private static <E extends Enum<E>> Type<E> ofEnum(String expected, E[] constants) {
    List<String> words = new ArrayList<>();
    for (E constant : constants) {
      words.add(Text.lower(constant.name()));
    }
    return ofWord(
        expected,
        word -> constants[words.indexOf(oneOf(word, words))],
        constant -> Text.lower(constant.name()));
  }

  private static Type<Long> ofWhole(String expected, long min, long max) {
    return ofWord(expected, word -> whole(word, min, max), Object::toString);
  }

  /** {@code none} is what -1 stands for. A limit cannot be 0. */
  private static Type<Double> ofCost(String expected, double none) {
    return ofWord(
        expected,
        word -> {
          double cost = number(word);
          if (cost != -1 && (cost < 0 || Double.isInfinite(cost) || (cost == 0 && none > 0))) {
            throw new Unexpected("");
          }
          return cost == -1 ? none : cost;
        },
        cost ->
            cost.isInfinite()
                ? NO_LIMIT
                : BigDecimal.valueOf(cost).stripTrailingZeros().toPlainString());
  }

  private Type<T> orNoLimit(T none) {
    return new Type<>(
        expected + ", or " + NO_LIMIT,
        text -> isNoLimit(Text.normal(text)) ? none : reader.apply(text),
        value -> value.equals(none) ? NO_LIMIT : writer.apply(value));
  }

  /** The values that it takes, in words. */
  public String expected() {
    return expected;
  }

  /** Whether any character can be part of a value, so that a stray one would go unnoticed. */
  boolean isFreeText() {
    return equals(TEXT);
  }

  /**
   * Reads a value.
   *
   * @throws IllegalArgumentException saying what was expected
   */
  public T parse(String text) {
    try {
      if (Text.normal(text).isEmpty() && !equals(NAMES)) {
        throw new Unexpected("");
      }
      return reader.apply(text);
    } catch (Unexpected e) {
      throw new IllegalArgumentException("expected " + expected + e.getMessage(), e);
    }
  }

  /** Writes a value so that {@link #parse} reads it. */
  String text(T value) {
    return writer.apply(value);
  }

  /** A value as it is stored. Earlier releases, which share the overlay, read only a plain -1. */
  String stored(String text) {
    return expected.endsWith(NO_LIMIT) && isNoLimit(text.strip()) ? text(parse(text)) : text;
  }

  /** A value as a message may quote it. */
  String quote(String text) {
    return "'" + (equals(REDIS) ? RedisUri.HIDDEN : Text.printable(text)) + "'";
  }

  /** Greenplum's guides write -1.0. */
  private static boolean isNoLimit(String word) {
    return word.startsWith(NO_LIMIT) && word.matches("-1(\\.0*)?");
  }

  private static RedisUri redis(String text) {
    RedisUri uri = RedisUri.parse(text);
    if (uri == null) {
      throw new Unexpected("; percent-encode any punctuation in the password");
    }
    return uri;
  }

  private static String plainWord(String word) {
    if (!word.matches("[\\w.-]{1,64}")) {
      throw new Unexpected("");
    }
    return word;
  }

  private static String digest(String word) {
    if (!word.matches("\\p{XDigit}{16}")) {
      throw new Unexpected(", as SHOW QUEUE STATISTICS gives them");
    }
    return word;
  }

  private static Instant instant(String word) {
    // Not a constant, so that a start with no instant does not load the formatter's classes.
    DateTimeFormatter format =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ]")
            .parseLenient() // Minutes are then optional, and so is their colon.
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    try {
      return OffsetDateTime.parse(word, format).toInstant();
    } catch (DateTimeParseException e) {
      throw new Unexpected(", with its Z or its offset");
    }
  }

  private static boolean isOn(String word) {
    List<String> onThenOff = List.of("on", "true", "yes", "1", "off", "false", "no", "0");
    return onThenOff.indexOf(oneOf(word, onThenOff)) < onThenOff.size() / 2;
  }

  private static String oneOf(String word, List<String> words) {
    if (!words.contains(word)) {
      throw new Unexpected(Text.suggestion(word, words));
    }
    return word;
  }

  private static long whole(String word, long min, long max) {
    double number = number(word);
    if (number < min || number > max || number != Math.rint(number)) {
      throw new Unexpected("");
    }
    // Much of the world writes a thousand as 1.000.
    if (word.contains(".")) {
      throw new Unexpected(", with no point");
    }
    return (long) number;
  }

  /** Unlike {@link Double#parseDouble}, this refuses {@code NaN}, {@code 5d} and {@code 0x1p3}. */
  private static double number(String word) {
    if (word.length() > LONGEST_NUMBER) {
      throw new Unexpected("");
    }
    try {
      return new BigDecimal(word).doubleValue();
    } catch (NumberFormatException notANumber) {
      throw new Unexpected("");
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
}
