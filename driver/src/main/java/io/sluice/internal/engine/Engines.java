package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.cluster.Timing;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.monitor.Listeners;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.runtime.Clock;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The registry of this JVM, and Sluice's only global state. It has an engine for each settings
 * file, and without a file one for each database.
 */
public final class Engines {
  private static final JvmServices JVM = new JvmServices(Clock.SYSTEM);
  private static final Map<Object, Engine> ENGINES = Retention.weakValues();
  private static final AtomicReference<@Nullable ConfigSource> APPLICATION =
      new AtomicReference<>();

  private static final AtomicReference<BiFunction<Engine, String, byte[]>> RESPONDER =
      new AtomicReference<>((engine, request) -> new byte[0]);

  /**
   * A statement or a connection gets its id when it is first shown, so that the rest pay nothing
   * for one.
   */
  private static final Map<Object, Long> IDS = Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * Ids count up from a random number under 2^52, so another JVM has none of them, and JavaScript
   * reads them exactly. The random source is slow to start, and so waits for the first id.
   */
  private static final class Ids {
    static final AtomicLong LAST = new AtomicLong(new SecureRandom().nextLong(1L << 52));
  }

  private Engines() {}

  public static List<Engine> all() {
    return List.copyOf(ENGINES.values());
  }

  public static Listeners listeners() {
    return JVM.listeners();
  }

  /** Says how an engine replies to an operator's request from its cluster. */
  public static void respondWith(BiFunction<Engine, String, byte[]> responder) {
    RESPONDER.set(responder);
  }

  /** An id that no other statement or connection has. */
  public static long idOf(Object shown) {
    return IDS.computeIfAbsent(shown, same -> Ids.LAST.incrementAndGet());
  }

  /**
   * As {@link ConfigSource#find}, but {@link #install installed} settings stand in for their file.
   */
  public static ConfigSource findSettings(@Nullable String named) {
    ConfigSource application = APPLICATION.get();
    ConfigSource file = ConfigSource.find(named);
    boolean namesOther =
        named != null && !named.isBlank() && application != null && !file.isSameFileAs(application);
    return application == null || namesOther ? file : application;
  }

  /** Whether a statement has been given this id. It is given none here. */
  public static boolean hasId(Work work, long id) {
    return Long.valueOf(id).equals(IDS.get(work));
  }

  /** Makes these the settings of connections that name no others, until the result is run. */
  public static Runnable install(ConfigSource settings) {
    APPLICATION.set(settings);
    return () -> APPLICATION.compareAndSet(settings, null);
  }

  /** Fails on settings that cannot be used. They are read again at the next call. */
  public static void check(ConfigSource source) throws SQLException {
    if (!source.isNone()) {
      open(source, Timing.USUAL);
    }
  }

  /** The engine of a settings file. If it is new and in a cluster, it keeps to this timing. */
  public static Engine open(ConfigSource source, Timing timing) throws SQLException {
    Engine engine = engine(source, source, timing);
    JVM.retention().keep(engine);
    return engine;
  }

  /**
   * The database behind a connection, in the engine of these settings.
   *
   * @param origin identifies the database if its driver reports no URL
   */
  public static Database database(ConfigSource source, Connection real, String origin)
      throws SQLException {
    String key = Database.key(real, origin);
    return engine(source.isNone() ? key : source, source, Timing.USUAL).database(key, real);
  }

  private static Engine engine(Object key, ConfigSource source, Timing timing) throws SQLException {
    Engine engine = ENGINES.get(key);
    if (engine != null) {
      return engine;
    }
    try {
      Engine created = new Engine(source, JVM, timing);
      created.respondWith(request -> requireNonNull(RESPONDER.get()).apply(created, request));
      engine = ENGINES.putIfAbsent(key, created);
      return engine == null ? created : engine;
    } catch (ConfigException e) {
      throw Errors.badConfiguration(String.valueOf(e.getMessage()));
    }
  }
}
