package io.sluice.internal.engine;

import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsChange;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings edits of the settings file, changes by SQL and those of other JVMs into force.
 *
 * <p>One lock orders them, and is held while a file is read or written. Only a change by SQL waits
 * for it without limit, so a file on a mount that hangs holds up no connection and no statement.
 */
final class SettingsReloader {
  private static final long POLL_NANOS = 500_000_000;
  private static final long CATCH_UP_SECONDS = 2;

  private final ConfigSource source;
  private final SettingsStore store;
  private final Monitor monitor;
  private final Clock clock;
  private final Consumer<Settings> enforce;
  private final ReentrantLock lock = new ReentrantLock();

  private volatile long lastPoll;

  /** Held back while nothing uses the engine: an application that has stopped may tidy up. */
  private volatile @Nullable String badEdit;

  private Settings inForce;

  /** The store's present settings are taken to be in force. */
  SettingsReloader(
      ConfigSource source,
      SettingsStore store,
      Monitor monitor,
      Clock clock,
      Consumer<Settings> enforce) {
    this.source = source;
    this.store = store;
    this.monitor = monitor;
    this.enforce = enforce;
    this.clock = clock;
    this.lastPoll = clock.nanoTime();
    this.inForce = store.current();
    logWarnings(inForce, List.of());
  }

  /** Applies any edit of the file. A bad one is reported only if the engine is {@code inUse}. */
  void poll(boolean inUse) {
    Threads.runUnlessBlocked(
        lock,
        () -> {
          readFile();
          if (inUse) {
            reportBadEdit();
          }
        });
  }

  /** Applies what was edited while nobody polled, and waits 2 s at most for the file. */
  void catchUp() {
    if (isBehind()) {
      FutureTask<?> reading =
          new FutureTask<>(() -> Threads.runUnlessBlocked(lock, this::readFileNow), null);
      Threads.runAsync(reading);
      try {
        reading.get(CATCH_UP_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException | TimeoutException e) {
        Log.get().warn("Could not read {} again, so its last settings stay in force", source, e);
      }
    }
  }

  /** Applies the changes that were last heard from the cluster. */
  void followCluster() {
    Threads.runUnlessBlocked(
        lock,
        () -> {
          try {
            store.followCluster();
          } catch (ConfigException e) {
            monitor.reloadFailed(String.valueOf(e.getMessage()));
          }
          adopt();
        });
  }

  /** Makes a change on top of the file as it is now. If it throws, nothing has changed. */
  ChangeResult change(SettingsChange change, boolean polled) throws ConfigException, SQLException {
    lock.lock();
    try {
      if (!polled && isBehind()) {
        readFileNow();
      }
      ChangeResult saved = change.applyTo(store);
      adopt();
      return saved;
    } finally {
      lock.unlock();
    }
  }

  private boolean isBehind() {
    return !source.isNone() && (clock.nanoTime() - lastPoll >= POLL_NANOS || badEdit != null);
  }

  /** The store applies only what it has read twice in a row. */
  private void readFileNow() {
    readFile();
    readFile();
    reportBadEdit();
  }

  private void readFile() {
    try {
      if (store.poll()) {
        badEdit = null;
        adopt();
      }
    } catch (ConfigException e) {
      badEdit = String.valueOf(e.getMessage());
    }
    lastPoll = clock.nanoTime();
  }

  private void reportBadEdit() {
    String problems = badEdit;
    if (problems != null && store.isRefusing()) {
      badEdit = null;
      monitor.reloadFailed(problems);
    }
  }

  @SuppressWarnings("ReferenceEquality") // The store makes a new object for each change.
  private void adopt() {
    Settings before = inForce;
    inForce = store.current();
    if (inForce != before) {
      logWarnings(inForce, before.warnings());
      enforce.accept(inForce);
      Log.get().info("Applied the settings of {}", source);
    }
  }

  private static void logWarnings(Settings settings, List<String> logged) {
    Set<String> known = new HashSet<>(logged);
    for (String warning : settings.warnings()) {
      if (known.add(warning)) {
        Log.get().warn("{}", warning);
      }
    }
  }
}
