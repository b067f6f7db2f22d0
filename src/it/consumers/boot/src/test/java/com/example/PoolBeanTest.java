package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import java.sql.Connection;
import java.sql.Statement;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The HikariCP bean that Boot builds. */
@ExtendWith(OutputCaptureExtension.class)
class PoolBeanTest {
  private static final String REAL = "jdbc:h2:mem:bean";
  private static final String SLUICE = "jdbc:sluice:h2:mem:bean";

  @Test
  void bootAndThePoolSeeTheRealUrl() {
    try (var context = start(SLUICE + ";sluice.queue=reports")) {
      HikariDataSource pool = context.getBean(HikariDataSource.class);
      assertThat(pool.getJdbcUrl()).isEqualTo(REAL);
      assertThat(pool.getDriverClassName()).isEqualTo("org.h2.Driver");
      // By its name, since Boot 4 moved the class.
      assertThat(context.getBeanDefinitionNames())
          .filteredOn(name -> name.endsWith(".DataSourceProperties"))
          .extracting(name -> new BeanWrapperImpl(context.getBean(name)).getPropertyValue("url"))
          .singleElement()
          .isEqualTo(REAL);
      assertThat(
              new JdbcTemplate(pool).queryForMap("explain queue select x from system_range(1, 9)"))
          .containsEntry("queue", "reports");
    }
  }

  @ParameterizedTest
  @CsvSource({
    SLUICE + ", '', true, false",
    SLUICE + ", false, false, false",
    REAL + ", true, true, false",
    REAL + ", '', false, true"
  })
  void enabledOverridesThePrefixAndUnusedSettingsAreReported(
      String url, String enabled, boolean wrapped, boolean warned, CapturedOutput log)
      throws Exception {
    try (var context = start(url, "sluice.enabled=" + enabled);
        Connection connection = context.getBean(DataSource.class).getConnection()) {
      assertThat(context.getBean(DataSource.class).isWrapperFor(SluiceDataSource.class))
          .isEqualTo(wrapped);
      assertThat(connection.toString().contains("Sluice")).isEqualTo(wrapped);
      assertThat(log.getOut().contains("No pool bean uses Sluice's settings")).isEqualTo(warned);
    }
  }

  @Test
  void anEvictedConnectionNeverReachesTheNextBorrower() throws Exception {
    try (var context = start(SLUICE, "spring.datasource.hikari.maximum-pool-size=1")) {
      HikariDataSource pool = context.getBean(HikariDataSource.class);
      Connection connection = pool.getConnection();
      try (Statement statement = connection.createStatement()) {
        statement.execute("set @acting_as = 'ann'");
      }
      pool.evictConnection(connection);

      assertThat(new JdbcTemplate(pool).queryForObject("select @acting_as", String.class)).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWrapperThatFirstConnectsInsideATransactionSharesItsFate(boolean commits) {
    try (var context = start(REAL)) {
      DataSource pool = context.getBean(DataSource.class);
      JdbcTemplate bare = new JdbcTemplate(pool);
      JdbcTemplate wrapped =
          new JdbcTemplate(SluiceDataSource.wrap(new TransactionAwareDataSourceProxy(pool)));
      bare.execute("create table fate(id int)");

      new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
          .executeWithoutResult(
              transaction -> {
                bare.update("insert into fate values (1)");
                assertThat(wrapped.execute(Connection::getAutoCommit)).isFalse();
                wrapped.update("insert into fate values (2)");
                if (!commits) {
                  transaction.setRollbackOnly();
                }
              });

      assertThat(bare.queryForList("select id from fate")).hasSize(commits ? 2 : 0);
    }
  }

  private static ConfigurableApplicationContext start(String url, String... properties) {
    return Small.application()
        .properties("spring.datasource.url=" + url)
        .properties(properties)
        .run();
  }
}
