package io.sluice.pools;

import com.alibaba.druid.pool.DruidDataSource;
import com.mchange.v2.c3p0.AbstractConnectionCustomizer;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalConnectionPoolConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.sluice.testing.Rig;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** The pools that Sluice is tested with, each as it comes but for its size. */
public enum Brand {
  HIKARI,
  DBCP,
  TOMCAT,
  C3P0,
  DRUID,
  AGROAL;

  public DataSource create(String url, int size) throws SQLException {
    String driver = DriverManager.getDriver(url).getClass().getName();
    switch (this) {
      case HIKARI -> {
        var pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        return pool;
      }
      case DBCP -> {
        var pool = new BasicDataSource();
        pool.setUrl(url);
        pool.setMaxTotal(size);
        return pool;
      }
      case TOMCAT -> {
        var pool = new org.apache.tomcat.jdbc.pool.DataSource();
        pool.setUrl(url);
        pool.setDriverClassName(driver);
        pool.setInitialSize(1);
        pool.setMinIdle(1);
        pool.setMaxIdle(size);
        pool.setMaxActive(size);
        return pool;
      }
      case DRUID -> {
        var pool = new DruidDataSource();
        pool.setUrl(url);
        pool.setDriverClassName(driver);
        pool.setMaxActive(size);
        pool.setTestWhileIdle(false);
        return pool;
      }
      case AGROAL -> {
        return agroal(url, size, pool -> pool);
      }
      default -> {
        var pool = new ComboPooledDataSource();
        pool.setJdbcUrl(url);
        pool.setInitialPoolSize(1);
        pool.setMinPoolSize(1);
        pool.setMaxPoolSize(size);
        return pool;
      }
    }
  }

  /** Most of its settings cannot be changed later. */
  static AgroalDataSource agroal(
      String url, int size, UnaryOperator<AgroalConnectionPoolConfigurationSupplier> more)
      throws SQLException {
    return AgroalDataSource.from(
        new AgroalDataSourceConfigurationSupplier()
            .metricsEnabled()
            .connectionPoolConfiguration(
                pool ->
                    more.apply(
                        pool.maxSize(size)
                            .connectionFactoryConfiguration(factory -> factory.jdbcUrl(url)))));
  }

  /**
   * A pool of one that runs this SQL on each new connection, and to test one before it lends it.
   */
  DataSource createWithOwnSql(String url, String initSql, String testSql) throws SQLException {
    if (this == AGROAL) {
      return agroal(
          url,
          1,
          pool ->
              pool.validateOnBorrow(true)
                  .connectionValidator(connection -> answers(connection, testSql))
                  .connectionFactoryConfiguration(factory -> factory.initialSql(initSql)));
    }
    DataSource pool = create(url, 1);
    if (pool instanceof HikariDataSource hikari) {
      hikari.setConnectionInitSql(initSql);
      hikari.setConnectionTestQuery(testSql);
    } else if (pool instanceof BasicDataSource dbcp) {
      dbcp.setConnectionInitSqls(List.of(initSql));
      dbcp.setValidationQuery(testSql);
    } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
      tomcat.setInitSQL(initSql);
      tomcat.setValidationQuery(testSql);
      tomcat.setTestOnBorrow(true);
      tomcat.setValidationInterval(0);
    } else if (pool instanceof DruidDataSource druid) {
      druid.setConnectionInitSqls(List.of(initSql));
      druid.setValidationQuery(testSql);
      druid.setTestOnBorrow(true);
    } else {
      var c3p0 = (ComboPooledDataSource) pool;
      c3p0.setExtensions(Map.of("sql", initSql));
      c3p0.setConnectionCustomizerClassName(InitSql.class.getName());
      c3p0.setPreferredTestQuery(testSql);
      c3p0.setTestConnectionOnCheckout(true);
    }
    return pool;
  }

  private static boolean answers(Connection connection, String sql) {
    try {
      return Rig.query(connection, sql) != null;
    } catch (SQLException e) {
      return false;
    }
  }

  static int lent(DataSource pool) throws SQLException {
    if (pool instanceof HikariDataSource hikari) {
      return hikari.getHikariPoolMXBean().getActiveConnections();
    } else if (pool instanceof BasicDataSource dbcp) {
      return dbcp.getNumActive();
    } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
      return tomcat.getActive();
    } else if (pool instanceof DruidDataSource druid) {
      return druid.getActiveCount();
    } else if (pool instanceof AgroalDataSource agroal) {
      return (int) agroal.getMetrics().activeCount();
    }
    return ((ComboPooledDataSource) pool).getNumBusyConnections();
  }

  static void timeOutAfter(DataSource pool, int millis) {
    if (pool instanceof HikariDataSource hikari) {
      hikari.setConnectionTimeout(millis);
    } else if (pool instanceof BasicDataSource dbcp) {
      dbcp.setMaxWait(Duration.ofMillis(millis));
    } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
      tomcat.setMaxWait(millis);
    } else if (pool instanceof DruidDataSource druid) {
      druid.setMaxWait(millis);
    } else if (pool instanceof AgroalDataSource agroal) {
      agroal
          .getConfiguration()
          .connectionPoolConfiguration()
          .setAcquisitionTimeout(Duration.ofMillis(millis));
    } else {
      ((ComboPooledDataSource) pool).setCheckoutTimeout(millis);
    }
  }

  /** HikariCP never takes a connection back. */
  static void reclaimAfterASecond(DataSource pool) {
    if (pool instanceof BasicDataSource dbcp) {
      dbcp.setRemoveAbandonedOnMaintenance(true);
      dbcp.setRemoveAbandonedTimeout(Duration.ofSeconds(1));
      dbcp.setDurationBetweenEvictionRuns(Duration.ofMillis(50));
    } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
      tomcat.setRemoveAbandoned(true);
      tomcat.setRemoveAbandonedTimeout(1);
      tomcat.setTimeBetweenEvictionRunsMillis(50);
      tomcat.setJdbcInterceptors("ResetAbandonedTimer");
    } else {
      ((ComboPooledDataSource) pool).setUnreturnedConnectionTimeout(1);
    }
  }

  public static final class InitSql extends AbstractConnectionCustomizer {
    @Override
    public void onAcquire(Connection connection, String token) throws SQLException {
      Rig.query(connection, (String) extensionsForToken(token).get("sql"));
    }
  }
}
