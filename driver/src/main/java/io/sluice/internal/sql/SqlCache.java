package io.sluice.internal.sql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.sluice.internal.sql.CachedText.Entry;
import java.util.ArrayList;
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
 * lapse when that entry is evicted, so a shape that is kept never has two values in use. One hit in
 * {@value #RENEW_ONE_IN} goes on to the owner, so that it keeps what is busy.
 */
public final class SqlCache<T> {
  /**
   * The most characters in a shape that is kept, so that a few bulk statements cannot push out what
   * is known of the rest. A longer shape's value lasts only as long as its prepared text is kept.
   */
  static final int MAX_LENGTH = 64 * 1024;

  private static final long BYTES_PER_CACHE = 16 << 20;
  private static final int BYTES_PER_ENTRY = 1024;
  private static final int RENEW_ONE_IN = 64;

  private final Lexicon lexicon;
  private final Function<Shape, T> perShape;
  private final Templates<CachedText<T>> templates;

  private final Cache<Scan.Key, Entry<T>> shapes =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(BYTES_PER_CACHE)
          .weigher((Scan.Key key, Entry<T> entry) -> weigh(key, 0))
          .removalListener(SqlCache::lapse)
          .build();

  private final TextCache<T> texts =
      new TextCache<>(
          Caffeine.newBuilder()
              .executor(Runnable::run)
              .maximumWeight(BYTES_PER_CACHE)
              .weigher((String sql, CachedText<T> known) -> weigh(known.entry().key, sql.length()))
              .build());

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
  public ParsedSql<T> prepared(String sql) {
    if (sql.length() > TextCache.MAX_LENGTH) {
      return plain(sql);
    }
    CachedText<T> known = texts.recent(sql);
    if (known != null && !known.entry().evicted && !timeToRenew()) {
      return known.read();
    }
    // The String that was kept knows its hash, and a new one does not.
    return lookUpText(known == null ? sql : known.sql());
  }

  /** Reads a plain statement's text, which is likely to come again with other literals. */
  public ParsedSql<T> plain(String sql) {
    CachedText<T> known = templates.get(sql);
    if (known != null && (timeToRenew() ? renew(known.entry()) : !known.entry().evicted)) {
      return known.read();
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
      inDoubt |= !part.followsFromText();
    }
    String sql = text.toString();
    if (!inDoubt) {
      return plain(sql).stats();
    }
    Scan.Doubt doubt = new Scan.Doubt(shown.toString(), false, other.toString());
    return entry(sql, new Scan.Key(sql, lexicon, true, true, doubt)).unhinted.stats();
  }

  /** Forgets every shape. */
  public void clear() {
    shapes.invalidateAll();
    texts.clear();
    templates.clear();
  }

  /** A snapshot of the values of the shapes that are kept. */
  public Collection<T> values() {
    List<T> values = new ArrayList<>();
    for (Entry<T> entry : shapes.asMap().values()) {
      values.add(entry.unhinted.stats());
    }
    return values;
  }

  private ParsedSql<T> lookUpText(String sql) {
    CachedText<T> known = texts.renew(sql);
    if (known == null || !renew(known.entry())) {
      known = know(sql, Scan.of(sql, lexicon));
      texts.put(known);
    }
    return known.read();
  }

  private ParsedSql<T> scanPlain(String sql) {
    Scan scan = Scan.of(sql, lexicon);
    CachedText<T> known = know(sql, scan);
    templates.put(sql, scan.replaceableLiterals(), known);
    return known.read();
  }

  private Entry<T> entry(String sql, Scan.Key key) {
    boolean keep = isKept(key);
    Entry<T> entry = keep ? shapes.getIfPresent(key) : null;
    if (entry == null) {
      Entry<T> made = new Entry<>(key, perShape.apply(new Shape(sql, key)));
      Entry<T> earlier = keep ? shapes.asMap().putIfAbsent(key, made) : null;
      entry = earlier == null ? made : earlier;
    }
    return entry;
  }

  private CachedText<T> know(String sql, Scan scan) {
    Entry<T> entry = entry(scan.outline, scan.key);
    ParsedSql<T> read = entry.unhinted;
    return new CachedText<>(
        sql, entry, scan.hints.isEmpty() ? read : new ParsedSql<>(read.stats(), scan.hints));
  }

  /** Tells the owner that the entry is in use, and says whether it may still be. */
  private boolean renew(Entry<T> entry) {
    return !isKept(entry.key) || shapes.getIfPresent(entry.key) == entry;
  }

  private static boolean isKept(Scan.Key key) {
    return key.length() <= MAX_LENGTH;
  }

  private static boolean timeToRenew() {
    return ThreadLocalRandom.current().nextInt(RENEW_ONE_IN) == 0;
  }

  /** Two bytes a character, for a shape's text and for a text that leads to it. */
  private static int weigh(Scan.Key key, int textLength) {
    // A shape that is kept also keeps the copy that it shows.
    return BYTES_PER_ENTRY + 2 * (textLength + key.length() * (isKept(key) ? 2 : 1));
  }

  private static void lapse(Scan.@Nullable Key key, @Nullable Entry<?> entry, RemovalCause cause) {
    if (entry != null) {
      entry.evicted = true;
    }
  }
}
