package io.sluice.internal.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the edits of a file and its overlay. An edit is what two polls in a row have read, so that
 * a file in the middle of being written is passed over. The store's lock guards it.
 */
final class Poller {
  record Reading(FileSnapshot file, FileSnapshot overlay) {}

  /** Applies an edit, and says whether that changed anything. */
  interface Reload {
    boolean apply(Reading edit) throws ConfigException;
  }

  private record Refused(FileSnapshot file, List<String> problems) {}

  private final ConfigSource source;

  /** What the last poll found. */
  private Reading seen;

  /** Whether {@link #seen} has been applied or refused. */
  private boolean judged = true;

  /** The last refusal, until a reading is accepted. */
  private @Nullable Refused refused;

  private volatile boolean refusing;

  /** Takes the first reading, which is the caller's to apply. */
  Poller(ConfigSource source) {
    this.source = source;
    this.seen = read();
  }

  Reading seen() {
    return seen;
  }

  /** Whether what the last poll found has been refused. It needs no lock. */
  boolean isRefusing() {
    return refusing;
  }

  /** Makes the next poll apply what it finds, even if it has found the same before. */
  void judgeAgain() {
    judged = false;
  }

  /** Returns what {@code reload} does, or false if there is no edit. It throws once for each. */
  boolean poll(Reload reload) throws ConfigException {
    Reading now = read();
    if (!now.file.sameAs(seen.file) || !now.overlay.sameAs(seen.overlay)) {
      seen = now;
      judged = false;
      refusing = false;
      return false;
    }
    if (judged) {
      return false;
    }
    judged = true;
    return judge(now, reload);
  }

  /** A change rewrites the overlay, which does not make a bad file a new edit. */
  private boolean judge(Reading reading, Reload reload) throws ConfigException {
    Refused before = refused;
    try {
      refused = null;
      return reload.apply(reading);
    } catch (ConfigException e) {
      refused = new Refused(reading.file, e.problems());
      if (before != null
          && before.file.sameAs(reading.file)
          && before.problems.equals(e.problems())) {
        return false;
      }
      throw e;
    } finally {
      refusing = refused != null;
    }
  }

  private Reading read() {
    Path overlay = source.overlay();
    return new Reading(
        source.read(),
        overlay == null ? FileSnapshot.empty(SettingsStore.IN_MEMORY) : FileSnapshot.read(overlay));
  }
}
