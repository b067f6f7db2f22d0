package io.sluice.internal.config;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The sole right, among all processes, to replace an overlay file. The lock is on a file of its
 * own, because each write puts a new file in the overlay's place. The system frees it when a
 * process dies.
 */
final class OverlayWriter implements Closeable {
  private static final long PATIENCE_SECONDS = 10;

  private final Path overlay;
  private final FileChannel lock;

  private OverlayWriter(Path overlay, FileChannel lock) {
    this.overlay = overlay;
    this.lock = lock;
  }

  static OverlayWriter open(Path overlay) throws IOException {
    Path lockFile = beside(overlay, ".lock");
    FileChannel lock =
        FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      long start = System.nanoTime();
      while (!tryLock(lock)) {
        if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
          throw new IOException(
              "another process has held " + lockFile + " for " + PATIENCE_SECONDS + " s");
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
      }
      return new OverlayWriter(overlay, lock);
    } catch (IOException e) {
      lock.close();
      throw e;
    }
  }

  /** Replaces the overlay in one step: a reader, or a restart after a crash, finds old or new. */
  void write(byte[] bytes) throws IOException {
    Path draft = beside(overlay, ".tmp");
    try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
      out.write(bytes);
      out.getFD().sync();
    }
    Files.move(draft, overlay, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel folder = FileChannel.open(overlay.resolveSibling("."))) {
      folder.force(true);
    } catch (IOException ignored) {
      // Windows cannot open a folder. The new file is in place all the same.
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private static boolean tryLock(FileChannel lock) throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisJvm) {
      return false;
    }
  }

  private static Path beside(Path overlay, String suffix) {
    return overlay.resolveSibling(overlay.getFileName() + suffix);
  }
}
