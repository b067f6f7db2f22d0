package io.sluice.servers;

/** A database server that starts on first use, on loopback, and is removed when the JVM exits. */
public enum Server implements Product {
  H2(new H2Instance()),
  POSTGRESQL(new PostgresInstance()),
  MARIADB(new MariaDbInstance()),
  MYSQL(new MySqlInstance());

  @SuppressWarnings("ImmutableEnumChecker") // One running server per constant is the point.
  final Instance instance;

  Server(Instance instance) {
    this.instance = instance;
  }

  @Override
  public TestDatabase newDatabase() {
    return TestDatabase.create(this, instance);
  }

  /** Stops the server, which ends every connection, and starts it with the same port and data. */
  public void restart() {
    if (!(instance instanceof Daemon daemon)) {
      throw new UnsupportedOperationException(this + " runs inside this JVM");
    }
    daemon.restart();
  }
}
