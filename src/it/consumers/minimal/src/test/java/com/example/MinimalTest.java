package com.example;

import static org.assertj.core.api.Assertions.assertThat;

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

  @Test
  void tomcatsPoolKeepsItsClassAndLendsNothingBeforeAStatement() throws Exception {
    try (var context = SpringApplication.run(Application.class)) {
      var pool = context.getBean(org.apache.tomcat.jdbc.pool.DataSource.class);
      try (Connection connection = pool.getConnection()) {
        assertThat(pool.getActive()).isZero();
        connection.createStatement().execute("select x from system_range(1, 9)");
        assertThat(pool.getActive()).isEqualTo(1);
      }
      assertThat(context.getBean(Reports.class).queue()).isEqualTo("reports");
    }
  }

  @Test
  void aDataSourceWhoseClassIsFinalIsReplaced() {
    try (var context = new SpringApplication(Application.class, FinalDataSource.class).run()) {
      assertThat(context.getBean(DataSource.class)).isInstanceOf(SluiceDataSource.class);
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
