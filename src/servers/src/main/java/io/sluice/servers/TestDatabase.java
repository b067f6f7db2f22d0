package io.sluice.servers;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;

/** One database of a {@link Product}, and a login to it: a superuser, unless from asNewUser. */
public final class TestDatabase implements AutoCloseable {
  private static final AtomicInteger DATABASES = new AtomicInteger();

  private final Product product;
  private final Instance instance;
  private final String name;
  private final String user;

  private TestDatabase(Product product, Instance instance, String name, String user) {
    this.product = product;
    this.instance = instance;
    this.name = name;
    this.user = user;
  }

  static TestDatabase create(Product product, Instance instance) {
    String name = "test" + DATABASES.incrementAndGet();
    try {
      instance.create(name);
    } catch (SQLException e) {
      throw new IllegalStateException("cannot create a database on " + product, e);
    }
    return new TestDatabase(product, instance, name, Instance.ADMIN);
  }

  public Product product() {
    return product;
  }

  /** For a database that is not of an {@link OtherProduct}. */
  public Server server() {
    return (Server) product;
  }

  /** The plain driver's URL, with the user and password in it. */
  public String url() {
    return instance.url(name, user);
  }

  /** The URL of this database through Sluice, with the given settings file. */
  public String sluiceUrl(Path config) {
    return "jdbc:sluice:"
        + url().substring("jdbc:".length())
        + (url().contains("?") ? '&' : ';')
        + "sluice.config="
        + config.toAbsolutePath();
  }

  /** Connects with the plain driver. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url());
  }

  /** Runs the statements in order on a connection of their own. */
  public void execute(String... sql) throws SQLException {
    Instance.execute(url(), sql);
  }

  /** The first column of the first row, read on a connection of its own. */
  public long queryLong(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      if (!rows.next()) {
        throw new SQLException("no row from " + sql);
      }
      return rows.getLong(1);
    }
  }

  /** This database through an unprivileged login with rights on its present and future tables. */
  public TestDatabase asNewUser(String login) throws SQLException {
    if (!login.matches("\\w+") || login.equalsIgnoreCase(Instance.ADMIN)) {
      throw new IllegalArgumentException("not a new user's plain name: " + login);
    }
    instance.admit(name, login);
    return new TestDatabase(product, instance, name, login);
  }

  /** Ends the database's connections and drops it. Closing an unprivileged login does nothing. */
  @Override
  public void close() throws SQLException {
    if (user.equals(Instance.ADMIN)) {
      instance.drop(name);
    }
  }

  @Override
  public String toString() {
    return product + "/" + name;
  }
}
