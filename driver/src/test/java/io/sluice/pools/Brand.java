package io.sluice.pools;

import com.mchange.v2.c3p0.AbstractConnectionCustomizer;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.testing.Rig;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** The pools that Sluice is tested with, each as it comes but for its size. */
enum Brand {
  HIKARI,
  DBCP,
  TOMCAT,
  C3P0;

  DataSource create(String url, int size) {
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
        pool.setDriverClassName(
            url.startsWith("jdbc:sluice:")
                ? "io.sluice.SluiceDriver"
                : url.startsWith("jdbc:h2:") ? "org.h2.Driver" : "org.postgresql.Driver");
        pool.setInitialSize(1);
        pool.setMinIdle(1);
        pool.setMaxIdle(size);
        pool.setMaxActive(size);
        return pool;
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

  static void timeOutAfter(DataSource pool, int millis) {
    if (pool instanceof HikariDataSource hikari) {
      hikari.setConnectionTimeout(millis);
    } else if (pool instanceof BasicDataSource dbcp) {
      dbcp.setMaxWait(Duration.ofMillis(millis));
    } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
      tomcat.setMaxWait(millis);
    } else {
      ((ComboPooledDataSource) pool).setCheckoutTimeout(millis);
    }
  }

  static void initializeWith(DataSource pool, String sql) {
    if (pool instanceof HikariDataSource hikari) {
      hikari.setConnectionInitSql(sql);
    } else if (pool instanceof BasicDataSource dbcp) {
      dbcp.setConnectionInitSqls(List.of(sql));
    } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
      tomcat.setInitSQL(sql);
    } else {
      var c3p0 = (ComboPooledDataSource) pool;
      c3p0.setExtensions(Map.of("sql", sql));
      c3p0.setConnectionCustomizerClassName(InitSql.class.getName());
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
