package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** With the properties that an application in production tends to have gathered. */
class ShopOnPostgresTest extends ShopContract {
  @BeforeAll
  void startShop() {
    start(
        Server.POSTGRESQL,
        "spring.datasource.driver-class-name=org.postgresql.Driver",
        "spring.datasource.hikari.driver-class-name=org.postgresql.Driver",
        "spring.datasource.hikari.connection-test-query=select 1",
        "spring.flyway.user=sluice",
        "spring.liquibase.url=${spring.datasource.url}",
        "spring.jmx.enabled=true",
        "spring.threads.virtual.enabled=true",
        "management.endpoint.sluice.access=unrestricted");
  }

  @Test
  void theEndpointCancelsIfItIsAllowedTo() throws Exception {
    assertThat(cancelAWaiter()).containsExactly("200 {\"cancelled\":true}", "429 CANCELLED");
  }

  @Test
  void flywayHasItsOwnLogin() {
    assertThat(bean(Flyway.class).getConfiguration().getDataSource())
        .isInstanceOf(SimpleDriverDataSource.class);
  }

  @Test
  void thePoolIsStillExportedToJmx() throws Exception {
    ObjectName name = new ObjectName("com.zaxxer.hikari:name=dataSource,type=HikariDataSource");
    assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(name, "MaximumPoolSize"))
        .isEqualTo(10);
  }

  @Test
  void writeAccessAloneAllowsNoSql() throws Exception {
    assertThat(post("/actuator/sluice", "{\"sql\": \"SHOW QUEUE ACTIVITY\"}")).isEqualTo(403);
  }
}
