package io.sluice.servers;

import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;

/** A database server that starts on first use, on loopback, and is removed when the JVM exits. */
public enum Server {
  H2(new H2Instance()),
  POSTGRESQL(new PostgresInstance()),
  MARIADB(new MariaDbInstance()),
  MYSQL(new MySqlInstance());

  private static final AtomicInteger DATABASES = new AtomicInteger();

  @SuppressWarnings("ImmutableEnumChecker") // One running server per constant is the point.
  private final Instance instance;

  Server(Instance instance) {
    this.instance = instance;
  }

  /**
   * Makes an empty database. If the server is not installed, the test is skipped, or fails where
   * the environment has {@code CI=true}.
   */
  public TestDatabase newDatabase() {
    String name = "test" + DATABASES.incrementAndGet();
    try {
      instance.create(name);
    } catch (SQLException e) {
      throw new IllegalStateException("cannot create a database on " + this, e);
    }
    return new TestDatabase(this, instance, name, Instance.ADMIN);
  }

  /** Stops the server, which ends every connection, and starts it with the same port and data. */
  public void restart() {
    if (!(instance instanceof Daemon daemon)) {
      throw new UnsupportedOperationException(this + " runs inside this JVM");
    }
    daemon.restart();
  }
}
