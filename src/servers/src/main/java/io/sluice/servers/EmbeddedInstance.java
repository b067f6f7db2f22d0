package io.sluice.servers;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A database inside this JVM, which is named by a path in a folder of its own. */
final class EmbeddedInstance implements Instance {
  /** The connection keeps the database open, so that no test pays for opening it again. */
  private record Open(Path folder, String url, Connection connection) {}

  private final String urlFormat;
  private final String toCreate;
  private final Map<String, Open> databases = new ConcurrentHashMap<>();

  /** {@code toCreate} is what the first connection adds to the URL. */
  EmbeddedInstance(String urlFormat, String toCreate) {
    this.urlFormat = urlFormat;
    this.toCreate = toCreate;
  }

  @Override
  public String url(String database, String user) {
    return requireNonNull(databases.get(database)).url();
  }

  @Override
  public void create(String database) throws SQLException {
    try {
      Path folder = Files.createTempDirectory("sluice-embedded");
      String url = urlFormat.formatted(folder.resolve(database));
      DriverManager.setLoginTimeout(0); // A pool may have left one, and Derby starts slowly.
      Connection first = DriverManager.getConnection(url + toCreate);
      databases.put(database, new Open(folder, url, first));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void drop(String database) throws SQLException {
    Open open = requireNonNull(databases.remove(database));
    open.connection().close();
    try {
      Programs.run(List.of("rm", "-rf", open.folder().toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void admit(String database, String user) {
    throw new UnsupportedOperationException("an embedded database has no logins");
  }
}
