package io.sluice.servers;

/**
 * What only the transparency and limit tests run on. The embedded databases have no logins, and
 * their drivers are the caller's to put on the class path.
 */
public enum OtherProduct implements Product {
  SQLITE(new EmbeddedInstance("jdbc:sqlite:%s?journal_mode=WAL&synchronous=OFF", "")),
  DUCKDB(new EmbeddedInstance("jdbc:duckdb:%s", "")),
  DERBY(new EmbeddedInstance("jdbc:derby:memory:%s", ";create=true")),
  HSQLDB(new EmbeddedInstance("jdbc:hsqldb:mem:%s;hsqldb.tx=mvcc", ";shutdown=true")),

  /** PostgreSQL behind PgBouncer in transaction mode. */
  PGBOUNCER(new PgBouncerInstance((Daemon) Server.POSTGRESQL.instance));

  @SuppressWarnings("ImmutableEnumChecker") // One instance per constant is the point.
  private final Instance instance;

  OtherProduct(Instance instance) {
    this.instance = instance;
  }

  @Override
  public TestDatabase newDatabase() {
    return TestDatabase.create(this, instance);
  }
}
