package io.sluice.bench.nulldriver;

import java.lang.invoke.MethodHandle;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Answers {@link #SCAN} with {@link #SCAN_ROWS} rows, and every other query with one. */
public final class NullDriver implements Driver {
  public static final String URL = "jdbc:null:bench";
  public static final String SCAN = "select id, name from customers order by id";
  public static final int SCAN_ROWS = 1_000;

  static final MethodHandle CONNECTION = Stubs.constructor(NullConnection.class);
  static final MethodHandle META_DATA = Stubs.constructor(NullMetaData.class);
  static final MethodHandle STATEMENT = Stubs.constructor(NullStatement.class);
  static final MethodHandle ROWS = Stubs.constructor(NullRows.class);

  private final Runnable onExecute;

  private NullDriver(Runnable onExecute) {
    this.onExecute = onExecute;
  }

  /** Registers a driver that calls the given code inside each execution. */
  public static Driver register(Runnable onExecute) throws SQLException {
    Driver driver = new NullDriver(onExecute);
    DriverManager.registerDriver(driver);
    return driver;
  }

  @Override
  public @Nullable Connection connect(String url, Properties info) {
    if (!acceptsURL(url)) {
      return null;
    }
    NullConnection connection = (NullConnection) Stubs.create(CONNECTION);
    connection.onExecute = onExecute;
    return connection;
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(URL);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
