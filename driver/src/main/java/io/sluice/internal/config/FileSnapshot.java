package io.sluice.internal.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** What one reading of a properties file found: its bytes, or why there were none. */
final class FileSnapshot {
  static final int MOST_BYTES = 4 << 20;
  static final String TOO_LARGE = "is larger than the limit of 4 MB";

  private static final String MISSING = "there is no such file";

  private final String file;
  private final byte[] bytes;
  private final @Nullable String failure;

  private FileSnapshot(String file, byte[] bytes, @Nullable String failure) {
    this.file = file;
    this.bytes = bytes;
    this.failure = failure;
  }

  static FileSnapshot read(Path path) {
    String file = path.toString();
    // Opening a pipe would block.
    if (!Files.isRegularFile(path) && Files.exists(path)) {
      return failed(file, "is not a regular file");
    }
    try (InputStream in = Files.newInputStream(path)) {
      return read(file, in);
    } catch (NoSuchFileException e) {
      return failed(file, MISSING);
    } catch (IOException e) {
      return failed(file, "cannot be read: " + e);
    }
  }

  static FileSnapshot read(URL url) {
    try (InputStream in = url.openStream()) {
      return read(url.toString(), in);
    } catch (IOException e) {
      return failed(url.toString(), "cannot be read: " + e);
    }
  }

  private static FileSnapshot read(String file, InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MOST_BYTES + 1);
    return bytes.length > MOST_BYTES
        ? failed(file, TOO_LARGE)
        : new FileSnapshot(file, bytes, null);
  }

  static FileSnapshot failed(String file, String failure) {
    return new FileSnapshot(file, new byte[0], failure);
  }

  static FileSnapshot of(String name, String text) {
    return new FileSnapshot(name, text.getBytes(StandardCharsets.UTF_8), null);
  }

  static FileSnapshot empty(String file) {
    return new FileSnapshot(file, new byte[0], null);
  }

  String file() {
    return file;
  }

  boolean isMissing() {
    return MISSING.equals(failure);
  }

  boolean isEmpty() {
    return failure == null && bytes.length == 0;
  }

  boolean sameAs(@Nullable FileSnapshot other) {
    return other != null
        && Objects.equals(failure, other.failure)
        && Arrays.equals(bytes, other.bytes);
  }

  /** The keys and values in the file's order, repeats included. */
  List<Map.Entry<String, String>> entries() throws ConfigException {
    if (failure != null) {
      throw new ConfigException(file, failure);
    }
    List<Map.Entry<String, String>> entries = new ArrayList<>();
    @SuppressWarnings("serial")
    Properties collector =
        new Properties() {
          @Override
          public synchronized @Nullable Object put(Object key, Object value) {
            entries.add(Map.entry((String) key, (String) value));
            return null;
          }
        };
    try {
      collector.load(new StringReader(text()));
    } catch (IOException | IllegalArgumentException e) {
      throw new ConfigException(
          file, "has a \\u with no four hex digits after it; write a backslash as \\\\");
    }
    return entries;
  }

  private String text() throws ConfigException {
    String text;
    try {
      text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new ConfigException(file, "is not UTF-8 text; save it as UTF-8");
    }
    if (text.indexOf('\0') >= 0) {
      throw new ConfigException(file, "has NUL bytes, as UTF-16 does; save it as UTF-8");
    }
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }
}
