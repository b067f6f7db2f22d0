package io.sluice.internal.sql;

import com.github.benmanes.caffeine.cache.Cache;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a text that has come before, in the same String or in an equal one.
 *
 * <p>A cache keeps the texts. Its bookkeeping costs several times as much as a lookup in a table,
 * so tables of the recent ones stand in front of it. They have a fixed size and no lock: a lost
 * write is a miss.
 *
 * <p>Hashing a new String takes many times as long as comparing it, so a long text is first sought
 * by a few of its characters. Of the texts that agree in those, the one last kept or renewed is
 * found so. The others are found by their hash.
 */
final class TextCache<T> {
  /** The longest text that is kept. With its shape, it may weigh half of what the cache holds. */
  static final int MAX_LENGTH = 2 << 20;

  private static final int SHORT_LENGTH = 128;
  private static final int SLOTS = 1024;

  private final Cache<String, CachedText<T>> all;

  @SuppressWarnings("unchecked")
  private final @Nullable CachedText<T>[] shortTexts = (CachedText<T>[]) new CachedText<?>[SLOTS];

  // Weak, so that the cache alone decides how much memory long texts take.
  private final @Nullable WeakReference<CachedText<T>>[] longBySample = weakTable();
  private final @Nullable WeakReference<CachedText<T>>[] longByHash = weakTable();

  TextCache(Cache<String, CachedText<T>> all) {
    this.all = all;
  }

  /** Looks in the tables only, so the cache does not learn that the text is in use. */
  @Nullable CachedText<T> recent(String sql) {
    if (sql.length() <= SHORT_LENGTH) {
      return ifSame(shortTexts[hashSlot(sql)], sql);
    }
    CachedText<T> known = find(longBySample[sampleSlot(sql)], sql);
    return known != null ? known : find(longByHash[hashSlot(sql)], sql);
  }

  /** Looks in the cache, and makes what it finds recent. */
  @Nullable CachedText<T> renew(String sql) {
    CachedText<T> known = all.getIfPresent(sql);
    if (known != null) {
      makeRecent(known);
    }
    return known;
  }

  void put(CachedText<T> known) {
    all.put(known.sql(), known);
    makeRecent(known);
  }

  void clear() {
    all.invalidateAll();
    Arrays.fill(shortTexts, null);
    Arrays.fill(longBySample, null);
    Arrays.fill(longByHash, null);
  }

  private void makeRecent(CachedText<T> known) {
    String sql = known.sql();
    if (sql.length() <= SHORT_LENGTH) {
      shortTexts[hashSlot(sql)] = known;
    } else {
      WeakReference<CachedText<T>> reference = new WeakReference<>(known);
      longBySample[sampleSlot(sql)] = reference;
      longByHash[hashSlot(sql)] = reference;
    }
  }

  private @Nullable CachedText<T> find(
      @Nullable WeakReference<CachedText<T>> reference, String sql) {
    return reference == null ? null : ifSame(reference.get(), sql);
  }

  private @Nullable CachedText<T> ifSame(@Nullable CachedText<T> known, String sql) {
    return known != null && known.sql().equals(sql) ? known : null;
  }

  private static int hashSlot(String sql) {
    return sql.hashCode() & (SLOTS - 1);
  }

  /** Half of the samples are near the end, where queries of the same columns differ. */
  private static int sampleSlot(String sql) {
    int length = sql.length();
    int hash = length;
    for (int i = 1; i <= 4; i++) {
      hash = hash * 8191 + sql.charAt(i * (length / 5)) * 127 + sql.charAt(length - 4 * i);
    }
    return ((hash * 0x9E3779B9) >>> 16) & (SLOTS - 1);
  }

  @SuppressWarnings("unchecked")
  private static <V> @Nullable WeakReference<V>[] weakTable() {
    return (WeakReference<V>[]) new WeakReference<?>[SLOTS];
  }
}
