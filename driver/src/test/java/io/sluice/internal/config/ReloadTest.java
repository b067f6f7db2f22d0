package io.sluice.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadTest {
  @TempDir Path folder;
  private Path file;
  private SettingsStore store;

  @BeforeEach
  void open() throws Exception {
    file = Files.writeString(folder.resolve("sluice.properties"), "pool_size=10\n");
    store = new SettingsStore(ConfigSource.of(file));
  }

  /** Polls twice, as it takes for an edit to count. */
  static boolean settle(SettingsStore store) throws ConfigException {
    assertThat(store.poll()).isFalse();
    return store.poll();
  }

  @Test
  void anEditAppliesOnceEvenWithTheSameSizeAndTime() throws Exception {
    FileTime time = Files.getLastModifiedTime(file);
    Files.setLastModifiedTime(Files.writeString(file, "pool_size=20\n"), time);

    assertThat(settle(store)).isTrue();
    assertThat(store.current().poolSize()).isEqualTo(20);
    assertThat(settle(store)).isFalse();
  }

  @Test
  void aNewCommentIsNoChange() throws Exception {
    Files.writeString(file, "# ten\npool_size=10\n");

    assertThat(settle(store)).isFalse();
  }

  @Test
  void aFileOnItsWayToBeingWrittenIsPassedOver() throws Exception {
    Files.delete(file);
    assertThat(store.poll()).isFalse();
    for (String part : new String[] {"", "pool_si", "pool_size=2", "pool_size=25\n"}) {
      Files.writeString(file, part);
      assertThat(store.poll()).isFalse();
      assertThat(store.current().poolSize()).isEqualTo(10);
    }
    assertThat(store.poll()).isTrue();
    assertThat(store.current().poolSize()).isEqualTo(25);
  }

  @Test
  void eachBadEditIsReportedOnceAndChangesNothing() throws Exception {
    Files.writeString(file, "pool_size=20\nmode=of\n");
    assertRefused("did you mean off?");
    Files.writeString(file, "");
    assertRefused("has become empty");
    Files.delete(file);
    assertRefused("no such file");

    Files.writeString(file, "# defaults\n");
    assertThat(settle(store)).isTrue();
    assertThat(store.current()).isEqualTo(TestSettings.DEFAULTS);
  }

  private void assertRefused(String cause) throws Exception {
    assertThatThrownBy(() -> settle(store))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(cause);
    assertThat(settle(store)).isFalse();
    assertThat(store.current().poolSize()).isEqualTo(10);
  }

  @Test
  void aChangeBuildsOnTheLastGoodFile() throws Exception {
    Files.writeString(file, "pool_size=many\n");
    assertRefused("bad value");

    Settings changed = store.change(Map.of("mode", "off")).settings();

    assertThat(changed.poolSize()).isEqualTo(10);
    assertThat(changed.mode()).isEqualTo(Mode.OFF);
  }

  @Test
  void aSwappedLinkIsFollowedAndStaysTheSameSource() throws Exception {
    for (String version : new String[] {"1", "2"}) {
      Files.writeString(
          Files.createDirectory(folder.resolve(version)).resolve("s"), "pool_size=" + version);
    }
    Path data = Files.createSymbolicLink(folder.resolve("..data"), Path.of("1"));
    Path link = Files.createSymbolicLink(folder.resolve("s"), Path.of("..data", "s"));
    ConfigSource before = ConfigSource.of(link);
    SettingsStore mounted = new SettingsStore(before);

    Files.move(
        Files.createSymbolicLink(folder.resolve("..new"), Path.of("2")),
        data,
        StandardCopyOption.ATOMIC_MOVE);

    assertThat(settle(mounted)).isTrue();
    assertThat(mounted.current().poolSize()).isEqualTo(2);
    assertThat(ConfigSource.of(link)).isEqualTo(before);
  }
}
