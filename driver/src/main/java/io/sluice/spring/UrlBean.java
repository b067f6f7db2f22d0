package io.sluice.spring;

import io.sluice.SluiceDriver;
import io.sluice.internal.jdbc.ConnectionRequest;
import io.sluice.internal.runtime.Log;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.BeansException;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * A data source, or Boot's properties for one, that has a JDBC URL. It is reached by its property
 * names, since Boot 4 moved its classes and JDBC defines no pool.
 */
record UrlBean(BeanWrapper bean, String urlProperty, String url) {
  private static final String SLUICE_DRIVER = SluiceDriver.class.getName();

  /** Where HikariCP, Tomcat JDBC, Druid, c3p0 and Spring keep the properties for the driver. */
  private static final List<String> DRIVER_PROPERTIES =
      List.of(
          "dataSourceProperties",
          "dbProperties",
          "connectProperties",
          "properties",
          "connectionProperties");

  /** Null if the bean has no URL. */
  static @Nullable UrlBean of(Object candidate) {
    BeanWrapper bean = new BeanWrapperImpl(candidate);
    for (String name : List.of("jdbcUrl", "url", "URL")) {
      if (read(bean, name) instanceof String url) {
        return new UrlBean(bean, name, url);
      }
    }
    return null;
  }

  private static @Nullable Object read(BeanWrapper bean, String property) {
    try {
      return bean.getPropertyValue(property);
    } catch (BeansException noGetterOrOneThatThrows) {
      return null;
    }
  }

  /** Parts a {@code jdbc:sluice:} URL, together with the bean's properties for the driver. */
  ConnectionRequest request(String sluiceUrl) throws SQLException {
    return new ConnectionRequest(sluiceUrl, driverProperties());
  }

  private @Nullable Properties driverProperties() {
    for (String name : DRIVER_PROPERTIES) {
      if (read(bean, name) instanceof Properties properties) {
        return properties;
      }
    }
    return null;
  }

  /** Takes all of Sluice out of the bean. False if it has started, and so takes no other URL. */
  boolean useRealUrl(ConnectionRequest request) throws SQLException {
    if (!write(urlProperty, request.url)) {
      return false;
    }
    Properties given = driverProperties();
    if (given != null) {
      given.keySet().retainAll(request.properties.keySet());
    }
    Object named = read(bean, driverProperty());
    Driver real = named == null || named.equals(SLUICE_DRIVER) ? request.realDriver() : null;
    if (real != null) {
      write(driverProperty(), real.getClass().getName());
    }
    return true;
  }

  /** Has the bean connect through Sluice, whatever driver was left over from the plain URL. */
  void useSluiceUrl(String sluiceUrl) {
    write(urlProperty, sluiceUrl);
    write(driverProperty(), SLUICE_DRIVER);
    // Boot does this for an embedded database, which it knows by the driver.
    if (ClassUtils.hasMethod(bean.getWrappedClass(), "determineUsername")
        && (sluiceUrl.contains(":h2:mem") || sluiceUrl.contains(":hsqldb:mem:"))
        && !StringUtils.hasText((String) read(bean, "username"))) {
      write("username", "sa");
    }
  }

  private String driverProperty() {
    return bean.isWritableProperty("driverClassName") ? "driverClassName" : "driverClass";
  }

  private boolean write(String property, String value) {
    try {
      bean.setPropertyValue(property, value);
      return true;
    } catch (BeansException e) {
      Log.get().trace("The bean takes no new {}", property, e);
      return false;
    }
  }
}
