package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.pool.DruidPooledConnection;
import io.sluice.SluiceDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class OtherPoolsTest {
  private static final String SLUICE = "jdbc:sluice:h2:mem:minimal";
  private static final String REAL = "jdbc:h2:mem:minimal";

  static class Nested {
    private final Map<String, DataSourceProperties> databases = new HashMap<>();

    public Map<String, DataSourceProperties> getDatabases() {
      return databases;
    }
  }

  static class FromNestedProperties {
    @Bean
    @ConfigurationProperties("app")
    Nested nested() {
      return new Nested();
    }

    @Bean
    DataSource dataSource(Nested nested) {
      return nested.getDatabases().get("main").initializeDataSourceBuilder().build();
    }
  }

  static class Single extends SingleConnectionDataSource {
    Single() {
      super(SLUICE, "sa", "", false);
    }
  }

  /** Finds its URL as it is initialized, as the pool of Druid's own starter does. */
  static class LateUrl extends DruidDataSource implements InitializingBean {
    @Autowired DataSourceProperties properties;

    @Override
    public void afterPropertiesSet() throws SQLException {
      setUrl(properties.determineUrl());
      setDriverClassName(properties.determineDriverClassName());
      setUsername(properties.determineUsername());
      setMaxWait(10_000);
      init();
    }
  }

  static class PoolFactory implements FactoryBean<DataSource> {
    @Override
    public DataSource getObject() {
      var pool = new org.apache.tomcat.jdbc.pool.DataSource();
      pool.setUrl(SLUICE);
      pool.setUsername("sa");
      return pool;
    }

    @Override
    public Class<?> getObjectType() {
      return DataSource.class;
    }
  }

  @Test
  void bootGivesTomcatsPoolItsValidationQuery() {
    try (var context = SpringApplication.run(MinimalTest.Application.class)) {
      var pool = context.getBean(org.apache.tomcat.jdbc.pool.DataSource.class);
      assertThat(pool.isTestOnBorrow()).isTrue();
      assertThat(pool.getValidationQuery()).isEqualTo("SELECT 1");
      assertManaged(pool);
    }
  }

  @Test
  void druidLendsSluicesConnectionsAsItsOwnClass() throws Exception {
    try (var context =
        SpringApplication.run(
            MinimalTest.Application.class,
            "--spring.datasource.type=" + DruidDataSource.class.getName())) {
      DruidDataSource pool = context.getBean(DruidDataSource.class);
      assertThat(pool.getUrl()).isEqualTo(REAL);
      try (DruidPooledConnection connection = pool.getConnection()) {
        assertThat(connection.getConnectionHolder().getDataSource().getUrl()).isEqualTo(REAL);
        assertManaged(new SingleConnectionDataSource(connection, true));
        assertThat(pool.getActiveCount()).isEqualTo(1);
      }
      assertThat(pool.getActiveCount()).isZero();
    }
  }

  @Test
  void aPoolFromNestedPropertiesIsWrappedAndGetsTheRealUrl() throws Exception {
    try (var context = start(FromNestedProperties.class, "--app.databases.main.url=" + SLUICE)) {
      var pool = context.getBean(org.apache.tomcat.jdbc.pool.DataSource.class);
      assertThat(pool.getUrl()).isEqualTo(REAL);
      assertManaged(pool);
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {LateUrl.class, PoolFactory.class})
  void aPoolThatShowsItsUrlOnlyOnceItIsInitializedIsWrapped(Class<?> bean) throws Exception {
    try (var context = start(bean)) {
      DataSource pool = context.getBean(DataSource.class);
      assertThat(pool.isWrapperFor(SluiceDataSource.class)).isTrue();
      assertManaged(pool);
    }
  }

  @Test
  void aSingleConnectionStaysOpen() throws Exception {
    try (var context = start(Single.class)) {
      DataSource single = context.getBean(DataSource.class);
      Connection connection = single.getConnection();
      assertManaged(single);
      assertThat(connection.isClosed()).isFalse();
      assertThat(single.getConnection()).isSameAs(connection);
    }
  }

  private static ConfigurableApplicationContext start(Class<?> beans, String... arguments) {
    return new SpringApplication(MinimalTest.Application.class, beans).run(arguments);
  }

  private static void assertManaged(DataSource source) {
    assertThat(new JdbcTemplate(source).queryForList("show resource queues"))
        .anySatisfy(row -> assertThat(row).containsEntry("queue", "reports"));
  }
}
