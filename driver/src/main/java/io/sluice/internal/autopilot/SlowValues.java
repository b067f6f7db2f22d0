package io.sluice.internal.autopilot;

import java.lang.reflect.Array;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The values for which shapes have been slow. A statement's <em>features</em> are its tenant, the
 * number of its values, and for each of the first ones the value, its size and its distance from
 * the one before. Only salted hashes of them are kept, in a table of a fixed size.
 *
 * <p>Two slow runs mark a feature. After a quick run it takes eight, so one that quick and slow
 * statements share stays unmarked. The autopilot's lock guards the table.
 */
final class SlowValues {
  static final int[] NO_FEATURES = {};

  private static final int MOST_VALUES = 10;
  private static final int SLOTS = 4096;
  private static final byte MARKED = 2;
  private static final byte AFTER_A_QUICK_RUN = MARKED - 8;

  private final long salt;
  private final int[] features = new int[SLOTS];
  private final byte[] sightings = new byte[SLOTS];

  SlowValues(long seed) {
    salt = mix(seed);
  }

  /** At most 32, of which an absent one is 0. It needs no lock. */
  int[] features(Flows shape, @Nullable String tenant, List<? extends @Nullable Object> values) {
    int[] found = new int[2 + 3 * Math.min(values.size(), MOST_VALUES)];
    found[0] = Objects.hashCode(tenant);
    found[1] = magnitude(values.size());
    double before = Double.NaN;
    for (int i = 2; i < found.length; i += 3) {
      Object value = values.get(i / 3);
      double number = number(value);
      boolean isText = value instanceof String || value instanceof UUID || value instanceof Boolean;
      found[i] =
          isText
              ? 1 + Objects.hashCode(value)
              : Double.isNaN(number) ? 0 : 1 + Double.hashCode(number);
      found[i + 1] = magnitude(size(value, number));
      found[i + 2] = magnitude(number - before);
      before = number;
    }
    long seed = salt + shape.plain.hash;
    Arrays.setAll(found, i -> found[i] == 0 ? 0 : mix(((seed + i) << 32) + found[i]));
    return found;
  }

  /** A bit for each of the features that is marked. */
  int among(int[] found) {
    int marked = 0;
    for (int i = 0; i < found.length; i++) {
      int slot = found[i] & (SLOTS - 1);
      marked |= features[slot] == found[i] && sightings[slot] == MARKED ? 1 << i : 0;
    }
    return marked;
  }

  /** A feature takes the slot of another only once that has lost its sightings. */
  void saw(int[] found, boolean slow) {
    for (int feature : found) {
      int slot = feature & (SLOTS - 1);
      if (feature != 0 && features[slot] == feature) {
        sightings[slot] = slow ? (byte) Math.min(MARKED, sightings[slot] + 1) : AFTER_A_QUICK_RUN;
      } else if (feature != 0 && slow && --sightings[slot] <= 0) {
        features[slot] = feature;
        sightings[slot] = 1;
      }
    }
  }

  /** A number, or a time in milliseconds; else NaN. */
  @SuppressWarnings("JavaUtilDate") // JDBC's own types are dates.
  private static double number(@Nullable Object value) {
    if (value instanceof Number number) {
      return number.doubleValue();
    } else if (value instanceof Date date) {
      return (double) date.getTime();
    } else if (value instanceof Instant instant) {
      return instant.getEpochSecond() * 1e3;
    } else if (value instanceof OffsetDateTime time) {
      return time.toEpochSecond() * 1e3;
    } else if (value instanceof LocalDateTime time) {
      return time.toEpochSecond(ZoneOffset.UTC) * 1e3;
    }
    return value instanceof LocalDate day ? day.toEpochDay() * 86_400_000.0 : Double.NaN;
  }

  /** A number itself, a list's or a text's length, or how long ago a time was. */
  private static double size(@Nullable Object value, double number) {
    if (value instanceof String text) {
      return text.length();
    } else if (value != null && value.getClass().isArray()) {
      return Array.getLength(value);
    }
    return value instanceof Number ? number : (double) System.currentTimeMillis() - number;
  }

  /** Equal for sizes within a factor of about four, and 0 for NaN. */
  private static int magnitude(double size) {
    return Double.isNaN(size) ? 0 : 1 + Math.getExponent(1 + Math.abs(size)) / 2;
  }

  /** The finalizer of MurmurHash3. */
  private static int mix(long value) {
    long mixed = (value ^ (value >>> 33)) * 0xff51afd7ed558ccdL;
    return (int) (((mixed ^ (mixed >>> 33)) * 0xc4ceb9fe1a85ec53L) >>> 32);
  }
}
