package io.sluice.internal.pool;

import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The pools that Sluice recognises. */
public enum PoolBrand {
  HIKARI("com.zaxxer.hikari.HikariDataSource"),
  DBCP("org.apache.commons.dbcp2.BasicDataSource", "org.apache.tomcat.dbcp.dbcp2.BasicDataSource"),
  TOMCAT("org.apache.tomcat.jdbc.pool.DataSource"),
  C3P0("com.mchange.v2.c3p0.ComboPooledDataSource"),
  DRUID("com.alibaba.druid.pool.DruidDataSource"),
  AGROAL("io.agroal.pool.DataSource");

  @SuppressWarnings("ImmutableEnumChecker") // From List.of.
  private final List<String> classNames;

  PoolBrand(String... classNames) {
    this.classNames = List.of(classNames);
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
