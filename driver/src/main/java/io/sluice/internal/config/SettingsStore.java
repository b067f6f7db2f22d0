package io.sluice.internal.config;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.internal.config.Poller.Reading;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The settings in force for one source, as its file is edited and as changes are made by SQL.
 *
 * <p>They are always three layers that were valid together: the user's file, the overlay beside it,
 * and the changes that could not be written or are a cluster's. Whatever fails leaves all three as
 * they were. One lock guards them; readers take none.
 */
public final class SettingsStore {
  /** Says what is wrong with settings that are valid in themselves. It must not block. */
  public interface Check {
    List<String> problemsWith(Settings settings);
  }

  /** Where the JVMs of a cluster keep their changes, in place of the overlay. */
  public interface Cluster {
    ClusterChanges latest();

    /** Returns the version of the changes that follow {@code base}, or throws. */
    long store(ClusterChanges base, String text);
  }

  static final String IN_MEMORY = "a change made by SQL";
  private static final Check NO_CHECK = settings -> List.of();

  private final ConfigSource source;
  private final Check check;
  private final Poller poller;
  private final @Nullable Path overlayPath;
  private final ReentrantLock lock = new ReentrantLock();

  @GuardedBy("lock")
  private SettingsFile file;

  @GuardedBy("lock")
  private Overlay saved;

  @GuardedBy("lock")
  private Overlay unsaved = Overlay.EMPTY;

  private @Nullable Cluster cluster;

  /** The text of {@link #unsaved}, in a cluster. */
  @GuardedBy("lock")
  private ClusterChanges shared = ClusterChanges.NONE;

  /** What the change that is being made must pass as well. */
  @GuardedBy("lock")
  private Check ofChange = NO_CHECK;

  private volatile Settings current;

  /** Reads the source and its overlay. */
  public SettingsStore(ConfigSource source) throws ConfigException {
    this(source, NO_CHECK);
  }

  /** Each later edit and change must also pass {@code check}, before anything is written. */
  public SettingsStore(ConfigSource source, Check check) throws ConfigException {
    this.source = source;
    this.check = check;
    overlayPath = source.overlay();
    poller = new Poller(source);
    Reading first = poller.seen();
    file = source.parse(first.file());
    saved = Overlay.parse(first.overlay());
    current = saved.fittedTo(file).applyTo(file, first.overlay().file());
  }

  /** Sends later changes to a cluster. Call before another thread uses the store. */
  public void shareWith(Cluster changes) {
    cluster = changes;
  }

  /**
   * Takes up what other JVMs have changed. It never waits for a change in progress.
   *
   * @throws ConfigException once for changes that do not go with this JVM's file
   */
  public void followCluster() throws ConfigException {
    if (cluster == null || !lock.tryLock()) {
      return;
    }
    try {
      ClusterChanges latest = cluster.latest();
      if (latest.version() > shared.version()) {
        // Kept even if they are refused, so that a change from here does not undo them.
        shared = latest;
        unsaved = Overlay.parse(FileSnapshot.of(IN_MEMORY, latest.text()));
        current = checked(saved.then(unsaved).fittedTo(file).applyTo(file, IN_MEMORY));
      }
    } finally {
      lock.unlock();
    }
  }

  /** The settings in force. */
  public Settings current() {
    return current;
  }

  /**
   * Reads the file and the overlay again, and applies any edit. It never waits for a change in
   * progress.
   *
   * @return whether {@link #current} changed, if only in its warnings
   * @throws ConfigException once for each bad edit, which changes nothing
   */
  public boolean poll() throws ConfigException {
    if (overlayPath == null || !lock.tryLock()) {
      return false;
    }
    try {
      return poller.poll(this::reload);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Sets keys, or with a null value removes them even if the user's file has them. Values are taken
   * as they are: quotes and {@code #} mean nothing here.
   *
   * @throws ConfigException if the result would be invalid; nothing has changed
   */
  public ChangeResult change(Map<String, ? extends @Nullable String> edits) throws ConfigException {
    Map<String, @Nullable String> stored = new HashMap<>();
    edits.forEach(
        (key, value) -> {
          Key known = Key.parse(key);
          stored.put(
              key, known == null || value == null ? value : known.setting().type().stored(value));
        });
    Overlay change = new Overlay(stored, Set.of());
    change.checkRemovals(IN_MEMORY);
    change.checkKeepsCluster(IN_MEMORY);
    return apply(change);
  }

  /**
   * Removes every key of a queue, and any that the file's version of it gains later. A queue of the
   * same name that {@link #change} then creates starts from nothing.
   *
   * @throws ConfigException if a role, a rule or {@code default_queue} names it
   */
  public ChangeResult dropQueue(String name) throws ConfigException {
    return apply(new Overlay(Map.of(), Set.of(Text.lower(name))));
  }

  /** Makes a change whose outcome must pass a further check, before anything is written. */
  public ChangeResult checking(Check further, SettingsChange change)
      throws ConfigException, SQLException {
    lock.lock();
    try {
      ofChange = further;
      try {
        return change.applyTo(this);
      } finally {
        ofChange = NO_CHECK;
      }
    } finally {
      lock.unlock();
    }
  }

  /** Whether what the last poll found has been refused. */
  public boolean isRefusing() {
    return poller.isRefusing();
  }

  @SuppressWarnings("GuardedBy") // The poller calls it back under the lock.
  private boolean reload(Reading reading) throws ConfigException {
    // A shell's > empties the file for as long as the command that fills it runs.
    if (reading.file().isEmpty() && !file.values().equals(source.values())) {
      throw new ConfigException(
          reading.file().file(),
          "has become empty; to go back to the defaults, leave a comment in it");
    }
    SettingsFile newFile = source.parse(reading.file());
    String overlayName = unsaved.isEmpty() ? reading.overlay().file() : IN_MEMORY;
    Overlay newSaved = Overlay.parse(reading.overlay());
    Settings settings =
        checked(newSaved.then(unsaved).fittedTo(newFile).applyTo(newFile, overlayName));
    file = newFile;
    saved = newSaved;
    if (settings.equals(current)) {
      return false;
    }
    current = settings;
    return true;
  }

  private ChangeResult apply(Overlay change) throws ConfigException {
    lock.lock();
    try {
      if (cluster != null) {
        return share(change, cluster);
      } else if (overlayPath == null) {
        return hold(
            change,
            source.hasFile()
                ? poller.seen().file().file() + " is not a file in a folder"
                : "there is no settings file");
      }
      try (OverlayWriter writer = OverlayWriter.open(overlayPath)) {
        // Read under the lock, to keep what other processes have written since the last poll.
        Overlay written = Overlay.parse(FileSnapshot.read(overlayPath));
        Overlay next = written.then(unsaved).fittedTo(file).then(change).trimmedTo(file);
        Settings settings = checked(next.applyTo(file, overlayPath.toString()));
        byte[] bytes = next.bytes();
        checkSize(overlayPath.toString(), bytes);
        writer.write(bytes);
        saved = next;
        unsaved = Overlay.EMPTY;
        current = settings;
        poller.judgeAgain();
        return new ChangeResult(settings, null);
      } catch (IOException e) {
        return hold(change, overlayPath + " cannot be written (" + e + ")");
      }
    } finally {
      lock.unlock();
    }
  }

  @GuardedBy("lock")
  private ChangeResult share(Overlay change, Cluster with) throws ConfigException {
    Settings settings = withUnsaved(change);
    Overlay next = unsaved.then(change);
    byte[] bytes = next.bytes();
    checkSize("the cluster's overlay", bytes);
    String text = new String(bytes, StandardCharsets.UTF_8);
    shared = new ClusterChanges(with.store(shared, text), text);
    unsaved = next;
    current = settings;
    return new ChangeResult(settings, null);
  }

  private static void checkSize(String overlay, byte[] bytes) throws ConfigException {
    if (bytes.length > FileSnapshot.MOST_BYTES) {
      throw new ConfigException(overlay, "with this change it " + FileSnapshot.TOO_LARGE);
    }
  }

  @GuardedBy("lock")
  private Settings withUnsaved(Overlay change) throws ConfigException {
    return checked(saved.then(unsaved).fittedTo(file).then(change).applyTo(file, IN_MEMORY));
  }

  @GuardedBy("lock")
  private Settings checked(Settings settings) throws ConfigException {
    List<String> problems = new ArrayList<>(check.problemsWith(settings));
    problems.addAll(ofChange.problemsWith(settings));
    if (!problems.isEmpty()) {
      throw new ConfigException(problems);
    }
    return settings;
  }

  @GuardedBy("lock")
  private ChangeResult hold(Overlay change, String reason) throws ConfigException {
    current = withUnsaved(change);
    unsaved = unsaved.then(change);
    return new ChangeResult(
        current, "The change holds only until this JVM exits, because " + reason);
  }
}
