package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.pools.TwoPools;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutputCaptureExtension.class)
class PoolsTest {
  private static final String GATE = "create alias gate for 'com.example.Gate.pass'";
  private static final String ITEMS = "create table item as select 1 id, 10 price";
  private static final String TOTALS = "select count(*) from item where gate(id) > 0 group by id";

  @Test
  void eachPoolWithASluiceUrlIsWrappedOnce(CapturedOutput log) throws Exception {
    try (TestDatabase database = Server.H2.newDatabase();
        var context =
            Small.application().sources(TwoPools.class).properties("url=" + url(database)).run()) {
      database.execute(GATE, ITEMS);
      assertThat(log.getOut().lines().filter(line -> line.contains("Sluice is above")))
          .satisfiesExactly(
              line -> assertThat(line).contains("INFO", "'primary'"),
              line -> assertThat(line).contains("INFO", "'replica'"));
      assertThat(
              context.getBean("unrelated", DataSource.class).isWrapperFor(SluiceDataSource.class))
          .isFalse();
      assertThat(context.getBean(TwoPools.OwnFlyway.class).migrations)
          .containsExactly(Workload.unmanaged());

      JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
      Callable<Integer> lookup = () -> jdbc.queryForObject("select price from item", Integer.class);
      // No rule matches this report: the replica's URL names the queue.
      Flood.assertHarmless(
          database,
          context.getBean("replica", HikariDataSource.class),
          readOnly(context, "select count(*) from item where gate(id) > 0"),
          lookup);
      JdbcTemplate byHand = new JdbcTemplate(context.getBean("wrappedByHand", DataSource.class));
      Flood.assertHarmless(
          database,
          context.getBean("primary", HikariDataSource.class),
          () -> byHand.queryForObject(TOTALS, Long.class),
          lookup);
    }
  }

  /** Boot 3.5 has no such property, and passes over it. */
  @Test
  void bootsOwnLazyProxyGoesAboveSluice() throws Exception {
    try (TestDatabase database = Server.H2.newDatabase();
        var context =
            Small.application()
                .properties(Small.connectingTo(database))
                .properties("spring.datasource.connection-fetch=lazy")
                .run()) {
      database.execute(GATE, ITEMS);
      Flood.assertHarmless(
          database,
          context.getBean(DataSource.class).unwrap(HikariDataSource.class),
          readOnly(context, TOTALS),
          () ->
              context
                  .getBean(JdbcTemplate.class)
                  .queryForObject("select price from item", Integer.class));
    }
  }

  @Test
  void anEmbeddedDatabaseKeepsItsDefaultUserUnderAnyKindOfDataSource() throws Exception {
    try (var context =
        Small.application()
            .properties(
                "spring.datasource.url=jdbc:sluice:h2:mem:embedded",
                "spring.datasource.type=org.springframework.jdbc.datasource.SimpleDriverDataSource")
            .run()) {
      assertThat(context.getBean(DataSource.class).isWrapperFor(SluiceDataSource.class)).isTrue();
      assertThat(context.getBean(JdbcTemplate.class).queryForObject("select user()", String.class))
          .isEqualTo("SA");
    }
  }

  @Test
  void aMisspeltKeyFailsTheStart() {
    assertThatThrownBy(() -> Small.application().run("--sluice.queue.reports.max-queud=5"))
        .rootCause()
        .hasMessageContaining(
            "application properties: queue.reports.max-queud: unknown key; did you mean queue.reports.max_queued?");
  }

  private static String url(TestDatabase database) {
    return database.url().replace("jdbc:", "jdbc:sluice:");
  }

  private static Callable<Long> readOnly(ApplicationContext context, String sql) {
    var transaction = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    transaction.setReadOnly(true);
    JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
    return () -> transaction.execute(status -> jdbc.queryForObject(sql, Long.class));
  }
}
