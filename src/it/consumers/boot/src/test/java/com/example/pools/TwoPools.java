package com.example.pools;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.output.MigrateResult;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Pools built by hand in both of the usual ways, and the usual things on top of them. */
@Configuration
public class TwoPools {
  @Value("${url}")
  private String url;

  /** Has connected before Spring sees it. */
  @Bean
  HikariDataSource primary() {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    return new HikariDataSource(config);
  }

  @Bean
  HikariDataSource replica() {
    return DataSourceBuilder.create()
        .type(HikariDataSource.class)
        .url(url + ";sluice.queue=reports")
        .driverClassName("org.h2.Driver")
        .build();
  }

  @Bean
  HikariDataSource unrelated() {
    return DataSourceBuilder.create().type(HikariDataSource.class).url("jdbc:h2:mem:").build();
  }

  @Bean
  DataSource alias() {
    return primary();
  }

  @Bean
  DataSource wrappedByHand() {
    return SluiceDataSource.wrap(primary());
  }

  @Bean
  @Primary
  DataSource routing() {
    AbstractRoutingDataSource routing =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return TransactionSynchronizationManager.isCurrentTransactionReadOnly();
          }
        };
    routing.setTargetDataSources(Map.of(false, primary(), true, replica()));
    routing.setDefaultTargetDataSource(primary());
    routing.afterPropertiesSet();
    return new LazyConnectionDataSourceProxy(routing);
  }

  @Bean(initMethod = "migrate")
  OwnFlyway ownFlyway() {
    return new OwnFlyway();
  }

  /** Notes the workload of each migration. */
  public static class OwnFlyway extends Flyway {
    public final List<Workload> migrations = new ArrayList<>();

    OwnFlyway() {
      super(Flyway.configure());
    }

    @Override
    public MigrateResult migrate() {
      migrations.add(Workload.current());
      return null;
    }
  }
}
