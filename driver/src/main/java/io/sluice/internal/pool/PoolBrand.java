package io.sluice.internal.pool;

import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The pools that Sluice recognises. */
public enum PoolBrand {
  HIKARI(
      List.of("com.zaxxer.hikari.HikariDataSource"), List.of("com.zaxxer.hikari.pool.PoolBase.")),
  DBCP(
      List.of(
          "org.apache.commons.dbcp2.BasicDataSource",
          "org.apache.tomcat.dbcp.dbcp2.BasicDataSource"),
      List.of(".dbcp2.PoolableConnectionFactory.")),
  TOMCAT(
      List.of("org.apache.tomcat.jdbc.pool.DataSource"),
      List.of("org.apache.tomcat.jdbc.pool.PooledConnection.validate")),
  C3P0(
      List.of("com.mchange.v2.c3p0.ComboPooledDataSource"),
      List.of("com.mchange.v2.c3p0.impl.C3P0PooledConnectionPool$")),
  DRUID(
      List.of("com.alibaba.druid.pool.DruidDataSource"),
      List.of("com.alibaba.druid.pool.DruidAbstractDataSource.")),
  AGROAL(
      List.of("io.agroal.pool.DataSource"),
      List.of("io.agroal.pool.ConnectionFactory.", "io.agroal.pool.ConnectionHandler.isValid"));

  @SuppressWarnings("ImmutableEnumChecker") // From List.of.
  private final List<String> classNames;

  /** Parts of the names of the methods from which it runs its validation and init SQL. */
  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> ownSqlMethods;

  PoolBrand(List<String> classNames, List<String> ownSqlMethods) {
    this.classNames = classNames;
    this.ownSqlMethods = ownSqlMethods;
  }

  /** Whether some pool runs SQL of its own from this method, given as {@code Class.method}. */
  public static boolean runsOwnSqlFrom(String method) {
    for (PoolBrand brand : values()) {
      for (String part : brand.ownSqlMethods) {
        if (method.contains(part)) {
          return true;
        }
      }
    }
    return false;
  }

  /** The brand of a pool's class or of a subclass, or null. */
  public static @Nullable PoolBrand of(Class<?> pool) {
    for (Class<?> type = pool; type != null; type = type.getSuperclass()) {
      for (PoolBrand brand : values()) {
        if (brand.classNames.contains(type.getName())) {
          return brand;
        }
      }
    }
    return null;
  }

  /** The adapter for a pool, for a data source that unwraps to one, or for anything else. */
  public static PoolAdapter adapterFor(DataSource source) {
    PoolBrand own = of(source.getClass());
    if (own != null) {
      return own.adapter(source, source);
    }
    for (PoolBrand brand : values()) {
      for (String name : brand.classNames) {
        try {
          Class<?> type = Class.forName(name, false, source.getClass().getClassLoader());
          if (source.isWrapperFor(type)) {
            return brand.adapter(source, source.unwrap(type));
          }
        } catch (ClassNotFoundException
            | SQLException
            | RuntimeException
            | LinkageError notThisPool) {
          // The next may be.
        }
      }
    }
    return new PoolAdapter(source, source, false);
  }

  private PoolAdapter adapter(DataSource source, Object pool) {
    boolean exact = classNames.contains(source.getClass().getName());
    return switch (this) {
      case HIKARI -> new HikariAdapter(source, pool, exact);
      case DBCP -> new DbcpAdapter(source, pool, exact);
      case TOMCAT -> new TomcatAdapter(source, pool, exact);
      case C3P0 -> new C3p0Adapter(source, pool, exact);
      case DRUID -> new DruidAdapter(source, pool, exact);
      case AGROAL -> new AgroalAdapter(source, pool, exact);
    };
  }
}
