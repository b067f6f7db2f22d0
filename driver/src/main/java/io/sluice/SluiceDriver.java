package io.sluice;

import io.sluice.internal.admin.Admin;
import io.sluice.internal.jdbc.ConnectionRequest;
import io.sluice.internal.jdbc.UrlConnector;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver for {@code jdbc:sluice:} URLs. It connects through the driver of the URL that follows
 * the prefix, and queues that connection's statements.
 */
public final class SluiceDriver extends UrlConnector implements Driver {
  static {
    Admin.install();
    try {
      DriverManager.registerDriver(new SluiceDriver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  /** Applications need not call this: {@link DriverManager} finds the driver by itself. */
  public SluiceDriver() {}

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties info)
      throws SQLException {
    var request = new ConnectionRequest(acceptsURL(url) ? url : ConnectionRequest.PREFIX, info);
    List<DriverPropertyInfo> all = new ArrayList<>();
    all.add(property(request, ConnectionRequest.CONFIG, "The path of Sluice's settings file."));
    all.add(
        property(request, ConnectionRequest.QUEUE, "The queue for this connection's statements."));
    all.add(
        property(
            request,
            ConnectionRequest.PRIORITY,
            "Their priority: 0 to 39, LOWEST, LOW, NORMAL or HIGH."));
    Driver driver = request.realDriver();
    if (driver != null) {
      all.addAll(List.of(driver.getPropertyInfo(request.url, request.properties)));
    }
    return all.toArray(new DriverPropertyInfo[0]);
  }

  @Override
  public int getMajorVersion() {
    return 0;
  }

  @Override
  public int getMinorVersion() {
    return 2;
  }

  /** False, since compliance is the real driver's to claim. */
  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException("Sluice logs through SLF4J");
  }

  private static DriverPropertyInfo property(
      ConnectionRequest request, String name, String description) {
    DriverPropertyInfo property = new DriverPropertyInfo(name, request.value(name));
    property.description = description;
    return property;
  }
}
