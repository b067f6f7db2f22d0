package io.sluice.internal.engine;

import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.DialectName;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.connection.PooledSource;
import io.sluice.internal.connection.UrlSource;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.dialect.Dialects;
import io.sluice.internal.dialect.OptionalCall;
import io.sluice.internal.dialect.ServerType;
import io.sluice.internal.execution.DatabaseState;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.pool.PoolAdapter;
import io.sluice.internal.pool.PoolBrand;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.routing.SessionSettings;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One database of an engine, and the pools and URLs by which it is reached. */
public final class Database {
  /** These run in the JVM, unless the URL names a host. */
  private static final Pattern EMBEDDED =
      Pattern.compile("jdbc:(h2|sqlite|duckdb|derby|hsqldb):(?!(\\w+:)?//)");

  private final Engine engine;
  private final DatabaseState state;

  /** Connections made with the same URL and user are taken for one pool's. */
  private final Map<String, SessionSource> byUrl = Retention.weakValues();

  private final Map<DataSource, SessionSource> byPool = Retention.weakKeysAndValues();

  /**
   * Its dialect is the one that is set or reported, or the generic one if the driver says nothing.
   */
  Database(Engine engine, String key, Connection real) throws SQLException {
    QueueSet queues = engine.queues();
    ServerType server = ServerType.of(real);
    DialectName set = queues.router().settings().dialect();
    // Its name in a cluster is a hash, since some URLs hold a password.
    String name =
        engine.cluster() == null
            ? ""
            : UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString();
    this.engine = engine;
    this.state =
        new DatabaseState(
            Dialects.named(set != null ? set : server.dialect()),
            server.vendor(),
            new WorkerLimits(
                queues.scheduler(), name, queues.router().settings(), queues.clock().nanoTime()));
    if (EMBEDDED.matcher(key).lookingAt()) {
      state.workers().autopilot.setEmbedded();
    }
  }

  public Engine engine() {
    return engine;
  }

  public Dialect dialect() {
    return state.dialect();
  }

  DatabaseState state() {
    return state;
  }

  /** {@code family} is equal for the connections that one pool would make. */
  public SessionSource urlSource(String family) {
    return byUrl.computeIfAbsent(
        family,
        same ->
            new SessionSource(
                this,
                sessions -> new UrlSource(engine.queues(), dialect(), sessions::openSessions)));
  }

  /** All who wrap one pool get the same source, and so share its limit. */
  public SessionSource pooledSource(
      DataSource pool, SessionSettings settings, PooledSource.@Nullable InnerFinder inner) {
    PoolAdapter adapter = PoolBrand.adapterFor(pool);
    SessionSource made =
        new SessionSource(
            this,
            sessions ->
                new PooledSource(
                    engine.queues(), adapter, settings, inner, sessions::heldBySessions));
    SessionSource source = byPool.computeIfAbsent(pool, same -> made);
    engine.activate(source);
    return source;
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

  /** What a database of this dialect cannot do of that which the settings ask. */
  public static List<String> problemsWith(Dialect dialect, Settings settings, ConfigSource source) {
    List<String> problems = new ArrayList<>();
    for (QueueSettings queue : settings.queues().values()) {
      if (queue.asksCost() && !dialect.canEstimate()) {
        problems.add(
            "%s: queue.%s.%s: Sluice can ask for a cost on PostgreSQL, MySQL, MariaDB and H2, and this database is none of them; if it takes the same EXPLAIN as one, set dialect to that one"
                .formatted(
                    source,
                    queue.name(),
                    Double.isInfinite(queue.maxCost()) ? "min_cost" : "max_cost"));
      }
    }
    return problems;
  }
}
