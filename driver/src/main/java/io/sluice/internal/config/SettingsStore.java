package io.sluice.internal.config;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.internal.config.Poller.Reading;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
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

  /** Whether the change that is being made must leave the superusers alone. */
  @GuardedBy("lock")
  private boolean keepsSuperusers;

  private volatile Settings current;

  /** Reads the source and its overlay. */
  public SettingsStore(ConfigSource source) throws ConfigException {
    this(source, settings -> List.of());
  }

  /** Each later edit and change must also pass {@code check}, before anything is written. */
  public SettingsStore(ConfigSource source, Check check) throws ConfigException {
    this.source = source;
    this.check = check;
    overlayPath = source.overlay();
    poller = new Poller(source);
    Reading first = poller.seen();
    file = source.parse(first.file());
    saved = OverlayFormat.read(first.overlay());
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
        unsaved = OverlayFormat.read(FileSnapshot.of(IN_MEMORY, latest.text()));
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

  /** Makes the change {@link Overlay#setting}. */
  public ChangeResult change(Map<String, ? extends @Nullable String> edits) throws ConfigException {
    return apply(Overlay.setting(edits));
  }

  /** Makes a change, unless it touches a key that decides who is a superuser. */
  public ChangeResult keepingSuperusers(SettingsChange change)
      throws ConfigException, SQLException {
    lock.lock();
    try {
      keepsSuperusers = true;
      try {
        return change.applyTo(this);
      } finally {
        keepsSuperusers = false;
      }
    } finally {
      lock.unlock();
    }
  }

  /** The change that drops these rules. */
  public Overlay dropping(List<Rule> rules) {
    lock.lock();
    try {
      return Overlay.droppingRules(rules, file);
    } finally {
      lock.unlock();
    }
  }

  /** The settings that a change would give. */
  public Settings preview(Overlay change) throws ConfigException {
    change.check(IN_MEMORY);
    lock.lock();
    try {
      return withUnsaved(change);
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
    Overlay newSaved = OverlayFormat.read(reading.overlay());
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

  /**
   * Makes a change.
   *
   * @throws ConfigException if the result would be invalid; nothing has changed
   */
  public ChangeResult apply(Overlay change) throws ConfigException {
    change.check(IN_MEMORY);
    lock.lock();
    try {
      Overlay before = saved.then(unsaved);
      if (keepsSuperusers
          && !before.then(change).editsOfSuperusers().equals(before.editsOfSuperusers())) {
        throw new ConfigException(
            List.of("superusers cannot be changed this way; edit the settings file"));
      }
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
        Overlay written = OverlayFormat.read(FileSnapshot.read(overlayPath));
        Overlay next = written.then(unsaved).fittedTo(file).then(change).trimmedTo(file);
        Settings settings = checked(next.applyTo(file, overlayPath.toString()));
        writer.write(text(next, overlayPath.toString()).getBytes(StandardCharsets.UTF_8));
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
    var unused = withUnsaved(change);
    boolean whole = !change.resetsAnyOf(saved);
    String text = text(unsaved.then(change), "the cluster's overlay");
    // As the other JVMs will have it: a reset does not reach an overlay beside the file.
    Overlay next = OverlayFormat.read(FileSnapshot.of(IN_MEMORY, text));
    Settings settings = checked(saved.then(next).fittedTo(file).applyTo(file, IN_MEMORY));
    shared = new ClusterChanges(with.store(shared, text), text);
    unsaved = next;
    current = settings;
    return new ChangeResult(
        settings,
        whole
            ? null
            : "What "
                + overlayPath
                + " sets stays in force. In a cluster, edit or delete that file");
  }

  @GuardedBy("lock")
  private String text(Overlay overlay, String name) throws ConfigException {
    String text = OverlayFormat.write(overlay, file);
    if (text.length() > FileSnapshot.MOST_BYTES) {
      throw new ConfigException(name, "with this change it " + FileSnapshot.TOO_LARGE);
    }
    return text;
  }

  @GuardedBy("lock")
  private Settings withUnsaved(Overlay change) throws ConfigException {
    return checked(saved.then(unsaved).fittedTo(file).then(change).applyTo(file, IN_MEMORY));
  }

  private Settings checked(Settings settings) throws ConfigException {
    List<String> problems = check.problemsWith(settings);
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
