package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.SluiceDriver;
import io.sluice.spring.InWorkload;
import java.sql.Connection;
import javax.sql.DataSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.test.autoconfigure.AutoConfigureTestDatabase;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.test.context.ContextConfiguration;

class MinimalTest {
  @SpringBootConfiguration
  @EnableAutoConfiguration
  @Import(Reports.class)
  static class Application {}

  @InWorkload(queue = "reports")
  static class Reports {
    @Autowired JdbcTemplate jdbc;

    Object queue() {
      return jdbc.queryForMap("explain queue select x from system_range(1, 9)").get("queue");
    }
  }

  static final class FinalDataSource extends SimpleDriverDataSource {
    FinalDataSource() {
      super(new SluiceDriver(), "jdbc:sluice:h2:mem:");
    }
  }

  /** Every application in this JVM has the same settings, so there is one set of queues. */
  @Test
  void ownSqlNeedsNeitherAConnectionNorANameForTheQueues() throws Exception {
    try (var context =
        SpringApplication.run(Application.class, "--spring.datasource.tomcat.max-active=1")) {
      assertThat(context.getBean(Reports.class).queue()).isEqualTo("reports");
      try (Connection onlyOne = context.getBean(DataSource.class).getConnection()) {
        assertThat(Sluice.execute("show sluice.queue.reports.active_statements"))
            .singleElement()
            .satisfies(row -> assertThat(row.values()).containsExactly("1"));
      }
    }
  }

  @Test
  void aDataSourceWhoseClassIsFinalKeepsItsInterfaces() throws Exception {
    try (var context = new SpringApplication(Application.class, FinalDataSource.class).run()) {
      assertThat(context.getBean(DataSource.class).isWrapperFor(SluiceDataSource.class)).isTrue();
      assertThat(context.getBean(Reports.class).queue()).isEqualTo("reports");
    }
  }

  @Nested
  @JdbcTest
  @AutoConfigureTestDatabase(replace = AutoConfigureTestDatabase.Replace.NONE)
  @ContextConfiguration(classes = Application.class)
  class InATestSlice {
    @Test
    void theUrlThePropertiesAndTheAnnotationWork(@Autowired Reports reports) {
      assertThat(reports.queue()).isEqualTo("reports");
    }
  }
}
