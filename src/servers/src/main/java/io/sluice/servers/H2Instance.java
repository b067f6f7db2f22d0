package io.sluice.servers;

import java.sql.SQLException;

/** H2, in this JVM's memory. */
final class H2Instance implements Instance {
  @Override
  public String url(String database, String user) {
    return "jdbc:h2:mem:" + database + ";USER=" + user + ";PASSWORD=" + PASSWORD;
  }

  @Override
  public void create(String database) throws SQLException {
    // Not in the URL, where only an administrator may give it.
    Instance.execute(url(database, ADMIN), "set db_close_delay -1");
  }

  @Override
  public void drop(String database) throws SQLException {
    Instance.execute(url(database, ADMIN), "shutdown");
  }

  @Override
  public void admit(String database, String user) throws SQLException {
    Instance.execute(
        url(database, ADMIN),
        "create user if not exists " + user + " password '" + PASSWORD + "'",
        "grant all on schema public to " + user);
  }
}
