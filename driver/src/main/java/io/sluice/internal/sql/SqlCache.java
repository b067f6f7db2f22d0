package io.sluice.internal.sql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads SQL, and keeps one value for each shape. Safe for many threads.
 *
 * <p>Only {@code shapes} owns values. The rest are shortcuts from a text to one of its entries, and
 * lapse when that entry is evicted, so a shape never has two values in use. One hit in {@value
 * #RENEW_ONE_IN} goes on to the owner, so that it keeps what is busy.
 */
public final class SqlCache<T> {
  /** The most characters in a text or a shape that is kept. A longer one is read each time. */
  static final int MAX_LENGTH = 64 * 1024;

  private static final long BYTES_PER_CACHE = 16 << 20;
  private static final int BYTES_PER_ENTRY = 1024;
  private static final int MAX_RECENT_LENGTH = 2048;
  private static final int RENEW_ONE_IN = 64;

  private final Lexicon lexicon;
  private final Function<Shape, T> perShape;
  private final Templates<Known<T>> templates;

  private final Cache<Scan.Key, Entry<T>> shapes =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(BYTES_PER_CACHE)
          .weigher((Scan.Key key, Entry<T> entry) -> weigh(key.length()))
          .removalListener(SqlCache::lapse)
          .build();

  private final Cache<String, Known<T>> texts =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(BYTES_PER_CACHE)
          .weigher((String sql, Known<T> known) -> weigh(2 * sql.length()))
          .build();

  /** In front of {@code texts}, whose bookkeeping costs several times as much as this lookup. */
  @SuppressWarnings("unchecked")
  private final @Nullable Known<T>[] recentTexts = (Known<T>[]) new Known<?>[1024];

  /**
   * Creates an empty cache.
   *
   * @param perShape makes a shape's value, under no lock; of two that race, one is discarded
   */
  public SqlCache(Lexicon lexicon, Function<Shape, T> perShape) {
    this.lexicon = lexicon;
    this.perShape = perShape;
    this.templates = new Templates<>(lexicon);
  }

  /** Reads a prepared statement's text, which is likely to come again unchanged. */
  public Read<T> prepared(String sql) {
    if (sql.length() > MAX_LENGTH) {
      return plain(sql);
    }
    int slot = sql.hashCode() & (recentTexts.length - 1);
    Known<T> known = recentTexts[slot];
    if (known != null && known.sql.equals(sql) && !known.entry.evicted && !timeToRenew()) {
      return known.read;
    }
    return lookUpText(sql, slot);
  }

  /** Reads a plain statement's text, which is likely to come again with other literals. */
  public Read<T> plain(String sql) {
    Known<T> known = templates.get(sql);
    if (known != null && isCurrent(known.entry, timeToRenew())) {
      return known.read;
    }
    return scanPlain(sql);
  }

  /** The value for one text of all these statements. */
  public T script(Collection<Shape> parts) {
    StringJoiner text = new StringJoiner("; ");
    StringJoiner shown = new StringJoiner("; ");
    StringJoiner other = new StringJoiner("; ");
    boolean inDoubt = false;
    for (Shape part : parts) {
      text.add(part.text());
      shown.add(part.shown());
      other.add(Objects.requireNonNullElse(part.otherReading(), part).text());
      inDoubt |= part.isInDoubt();
    }
    String sql = text.toString();
    if (!inDoubt) {
      return plain(sql).shape();
    }
    Scan.Doubt doubt = new Scan.Doubt(shown.toString(), false, other.toString());
    return entry(sql, new Scan.Key(sql, true, doubt)).unhinted.shape();
  }

  /** Forgets every shape. */
  public void clear() {
    shapes.invalidateAll();
    texts.invalidateAll();
    templates.clear();
    Arrays.fill(recentTexts, null);
  }

  /** A snapshot of the values of the shapes that are kept. */
  public Collection<T> values() {
    List<T> values = new ArrayList<>();
    for (Entry<T> entry : shapes.asMap().values()) {
      values.add(entry.unhinted.shape());
    }
    return values;
  }

  private Read<T> lookUpText(String sql, int slot) {
    Known<T> known = texts.getIfPresent(sql);
    boolean fitsRecent = sql.length() <= MAX_RECENT_LENGTH;
    if (known == null || !isCurrent(known.entry, fitsRecent || timeToRenew())) {
      known = know(sql, new Scan(sql, lexicon));
      texts.put(sql, known);
    }
    if (fitsRecent) {
      recentTexts[slot] = known;
    }
    return known.read;
  }

  private Read<T> scanPlain(String sql) {
    Scan scan = new Scan(sql, lexicon);
    Known<T> known = know(sql, scan);
    templates.put(sql, scan.replaceableLiterals(), known);
    return known.read;
  }

  private Entry<T> entry(String sql, Scan.Key key) {
    boolean keep = key.length() <= MAX_LENGTH;
    Entry<T> entry = keep ? shapes.getIfPresent(key) : null;
    if (entry == null) {
      Entry<T> made = new Entry<>(key, perShape.apply(new Shape(sql, lexicon, key)));
      Entry<T> earlier = keep ? shapes.asMap().putIfAbsent(key, made) : null;
      entry = earlier == null ? made : earlier;
    }
    return entry;
  }

  private Known<T> know(String sql, Scan scan) {
    Entry<T> entry = entry(sql, scan.key);
    Read<T> read = entry.unhinted;
    return new Known<>(
        sql, entry, scan.hints.isEmpty() ? read : new Read<>(read.shape(), scan.hints));
  }

  private boolean isCurrent(Entry<T> entry, boolean askOwner) {
    return askOwner ? shapes.getIfPresent(entry.key) == entry : !entry.evicted;
  }

  private static boolean timeToRenew() {
    return ThreadLocalRandom.current().nextInt(RENEW_ONE_IN) == 0;
  }

  private static int weigh(int characters) {
    return BYTES_PER_ENTRY + 2 * characters;
  }

  private static void lapse(Scan.@Nullable Key key, @Nullable Entry<?> entry, RemovalCause cause) {
    if (entry != null) {
      entry.evicted = true;
    }
  }

  private static final class Entry<T> {
    final Scan.Key key;
    final Read<T> unhinted;
    volatile boolean evicted;

    Entry(Scan.Key key, T value) {
      this.key = key;
      this.unhinted = new Read<>(value, Hints.NONE);
    }
  }

  private record Known<T>(String sql, Entry<T> entry, Read<T> read) {}
}
