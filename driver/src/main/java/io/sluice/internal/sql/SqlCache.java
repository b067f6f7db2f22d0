package io.sluice.internal.sql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Reads SQL, and keeps one value for each shape. */
public final class SqlCache<T> {
  private final Lexicon lexicon;
  private final Function<Shape, T> perShape;
  private final Cache<Scan.Key, Read<T>> shapes =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

  public SqlCache(Lexicon lexicon, Function<Shape, T> perShape) {
    this.lexicon = lexicon;
    this.perShape = perShape;
  }

  public Read<T> prepared(String sql) {
    return plain(sql);
  }

  public Read<T> plain(String sql) {
    Scan scan = new Scan(sql, lexicon);
    Read<T> read =
        shapes.get(
            scan.key, key -> new Read<>(perShape.apply(new Shape(sql, lexicon, key)), Hints.NONE));
    return scan.hints.equals(Hints.NONE) ? read : new Read<>(read.shape(), scan.hints);
  }

  public void clear() {
    shapes.invalidateAll();
  }

  public Collection<T> values() {
    List<T> values = new ArrayList<>();
    for (Read<T> read : shapes.asMap().values()) {
      values.add(read.shape());
    }
    return values;
  }
}
