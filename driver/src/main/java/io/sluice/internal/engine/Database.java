package io.sluice.internal.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.DialectName;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.dialect.Dialects;
import io.sluice.internal.dialect.OptionalCall;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.routing.WorkerLimits;
import io.sluice.internal.sql.SqlCache;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One database: its dialect, its workers and what is known of its shapes. */
public final class Database {
  final Engine engine;
  final Dialect dialect;
  final WorkerLimits workers;
  final SqlCache<ShapeStats> shapes;

  /** Connections made with the same URL and user are taken for one pool's. */
  final Map<String, UrlSource> urlSources = new ConcurrentHashMap<>();

  /** By the identity of the pool, and for as long as a wrapper holds them. */
  final Map<DataSource, PooledSource> pooledSources =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakKeys()
          .weakValues()
          .<DataSource, PooledSource>build()
          .asMap();

  /** What the statements in observe mode would have been charged to each of the workers' limits. */
  final Map<Limit, AtomicLong> observedUse = new ConcurrentHashMap<>();

  /** When a statement last passed a limit because running ones may have waited for its locks. */
  volatile long lastBypass = System.nanoTime();

  private final String key;
  private @Nullable String digest;

  Database(Engine engine, String key, Dialect dialect) {
    this.key = key;
    this.engine = engine;
    this.dialect = dialect;
    this.workers = new WorkerLimits(engine.scheduler);
    this.shapes =
        new SqlCache<>(dialect.lexicon(), shape -> new ShapeStats(shape, dialect.lexicon()));
  }

  /** Takes new settings. An idle shape's memo would keep the old ones in memory. */
  void apply(Settings settings) {
    workers.apply(settings);
    for (ShapeStats shape : shapes.values()) {
      shape.memo(null);
    }
  }

  public Engine engine() {
    return engine;
  }

  public Dialect dialect() {
    return dialect;
  }

  /** Its name in a cluster. Some URLs have a password before their parameters. */
  String digest() {
    String known = digest;
    if (known == null) {
      known = UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString();
      digest = known;
    }
    return known;
  }

  /** The dialect that is set or reported, or the generic one if the driver reports nothing. */
  static Dialect dialect(Settings settings, Connection real) throws SQLException {
    return OptionalCall.orElse(
        real, () -> Dialects.of(settings.dialect(), real), Dialects.named(DialectName.GENERIC));
  }

  /** What all URLs of one database have in common: they differ in their parameters alone. */
  static String key(Connection real, String origin) throws SQLException {
    String url = OptionalCall.orElse(real, () -> real.getMetaData().getURL(), origin);
    int query = url.indexOf('?');
    String address = query < 0 ? url : url.substring(0, query);
    int parameters = address.indexOf(';');
    // SQL Server names the database in a parameter.
    return parameters < 0 || url.startsWith("jdbc:h2:")
        ? address.substring(0, parameters < 0 ? address.length() : parameters)
        : address.substring(0, parameters)
            + ';'
            + OptionalCall.orElse(real, real::getCatalog, "null");
  }

  /** What this database cannot do of that which the settings ask. */
  List<String> problemsWith(Settings settings, ConfigSource source) {
    return problemsWith(dialect, settings, source);
  }

  /** The same for any database of a dialect. */
  public static List<String> problemsWith(Dialect dialect, Settings settings, ConfigSource source) {
    List<String> problems = new ArrayList<>();
    for (QueueSettings queue : settings.queues().values()) {
      if (queue.asksCost() && !dialect.canEstimate()) {
        problems.add(
            "%s: queue.%s.%s: Sluice can ask for a cost on PostgreSQL, MySQL, MariaDB and H2, and this database is none of them"
                .formatted(
                    source,
                    queue.name(),
                    Double.isInfinite(queue.maxCost()) ? "min_cost" : "max_cost"));
      }
    }
    return problems;
  }
}
