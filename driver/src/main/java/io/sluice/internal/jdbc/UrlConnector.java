package io.sluice.internal.jdbc;

import io.sluice.internal.errors.Errors;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The half of {@code SluiceDriver} that connects. It is no {@link Driver} itself, because
 * OpenTelemetry's agent labels a connection by the URL that a driver's own {@code connect} was
 * given, and knows no system and no host for Sluice's. Here it asks the connection for the real URL
 * instead.
 */
public abstract class UrlConnector {
  protected UrlConnector() {}

  public boolean acceptsURL(@Nullable String url) {
    return url != null && ConnectionRequest.hasPrefix(url);
  }

  public @Nullable Connection connect(String url, @Nullable Properties info) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    ConnectionRequest request = new ConnectionRequest(url, info);
    Options options = request.options();
    Driver driver = request.realDriver();
    if (driver == null) {
      throw noDriver(request);
    }
    return UrlConnections.open(
        () -> {
          // Some drivers take the password out of what they are given.
          Connection real = driver.connect(request.url, (Properties) request.properties.clone());
          if (real == null) {
            throw noDriver(request);
          }
          return real;
        },
        request.url + ' ' + request.properties.getProperty("user"),
        options);
  }

  private static SQLException noDriver(ConnectionRequest request) {
    return Errors.badConfiguration(
        "No driver accepts the URL that starts with "
            + request.scheme()
            + " Check its spelling, and that the database's own driver is on the class path.");
  }
}
