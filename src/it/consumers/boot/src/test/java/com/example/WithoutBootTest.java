package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jooq.impl.DSL.condition;
import static org.jooq.impl.DSL.table;

import com.example.app.Item;
import com.example.app.ItemMapper;
import com.example.app.Items;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import liquibase.Liquibase;
import liquibase.database.jvm.JdbcConnection;
import liquibase.resource.ClassLoaderResourceAccessor;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.flywaydb.core.Flyway;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each framework on its own, over a {@code SluiceDataSource}. */
class WithoutBootTest {
  private final TestDatabase database = Server.H2.newDatabase();
  private final HikariDataSource pool = new HikariDataSource();
  private DataSource dataSource;

  @BeforeEach
  void migrate(@TempDir Path folder) throws Exception {
    Path settings =
        Files.writeString(
            folder.resolve("sluice.properties"),
            """
            queue.reports.active_statements = 1
            rule.guarded.table = guarded
            rule.guarded.reject = Only a migration may use this table
            """);
    pool.setJdbcUrl(database.url());
    dataSource = SluiceDataSource.wrap(pool, settings);
    String[] locations = {"db/common", "db/migration/h2"};
    try (var scope = Workload.unmanaged().open()) {
      Flyway.configure().dataSource(dataSource).locations(locations).load().migrate();
    }
  }

  @AfterEach
  void close() throws Exception {
    pool.close();
    database.close();
  }

  @Test
  void hibernateReportsHoldOneConnection() throws Exception {
    Configuration hibernate = new Configuration().addAnnotatedClass(Item.class);
    hibernate.getProperties().put("jakarta.persistence.nonJtaDataSource", dataSource);
    try (SessionFactory sessions = hibernate.buildSessionFactory()) {
      assertHarmless(
          () ->
              sessions.fromTransaction(
                  session ->
                      session.createSelectionQuery(Items.REPORT, Long.class).getSingleResult()),
          () -> sessions.fromTransaction(session -> session.find(Item.class, 1).price));
    }
  }

  @Test
  void jooqReportsHoldOneConnection() throws Exception {
    DSLContext jooq = DSL.using(dataSource, SQLDialect.H2);
    assertHarmless(
        () ->
            jooq.transactionResult(
                inner ->
                    (long) inner.dsl().fetchCount(table("item"), condition("gate(id) >= ?", 1))),
        () -> (Integer) jooq.fetchValue("select price from item"));
  }

  @Test
  void myBatisReportsHoldOneConnection() throws Exception {
    Environment environment = new Environment("main", new JdbcTransactionFactory(), dataSource);
    var configuration = new org.apache.ibatis.session.Configuration(environment);
    configuration.addMapper(ItemMapper.class);
    SqlSessionFactory sessions = new SqlSessionFactoryBuilder().build(configuration);
    assertHarmless(
        () -> {
          try (SqlSession session = sessions.openSession()) {
            return session.getMapper(ItemMapper.class).report(1);
          }
        },
        () -> {
          try (SqlSession session = sessions.openSession()) {
            return session.getMapper(ItemMapper.class).price(1);
          }
        });
  }

  @Test
  void liquibasePassesARuleOnlyIfItIsUnmanaged() throws Exception {
    String changeLog = "db/changelog/db.changelog-master.yaml";
    var resources = new ClassLoaderResourceAccessor();
    try (Connection connection = dataSource.getConnection()) {
      Liquibase managed = new Liquibase(changeLog, resources, new JdbcConnection(connection));
      assertThatThrownBy(managed::update).hasMessageContaining("Only a migration may");
    }
    try (var scope = Workload.unmanaged().open();
        Connection connection = dataSource.getConnection()) {
      new Liquibase(changeLog, resources, new JdbcConnection(connection)).update();
    }
    assertThat(database.queryLong("select count(*) from guarded")).isEqualTo(2);
  }

  private void assertHarmless(Callable<Long> report, Callable<Integer> lookup) throws Exception {
    Callable<Long> queued =
        () -> {
          try (var scope = Workload.current().withQueue("reports").open()) {
            return report.call();
          }
        };
    Flood.assertHarmless(database, pool, queued, lookup);
  }
}
