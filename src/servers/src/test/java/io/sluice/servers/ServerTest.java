package io.sluice.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServerTest {
  @ParameterizedTest
  @EnumSource
  void aNewUserMayUseTheTablesButNotAdminister(Server server) throws SQLException {
    try (TestDatabase database = server.newDatabase()) {
      database.execute("create table early (n int)");
      TestDatabase analyst = database.asNewUser("analyst");
      database.execute("create table late (n int)");

      analyst.execute("insert into early values (7)", "insert into late select n from early");

      assertThat(database.queryLong("select n from late")).isEqualTo(7);
      assertThatThrownBy(() -> analyst.asNewUser("sluice"))
          .isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> analyst.execute("drop user sluice"))
          .isInstanceOf(SQLException.class);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aRestartEndsConnectionsAndKeepsData(Server server) throws SQLException {
    try (TestDatabase database = server.newDatabase();
        Connection before = database.connect()) {
      database.execute("create table kept (n int)", "insert into kept values (7)");

      server.restart();

      assertThat(before.isValid(5)).isFalse();
      assertThat(database.queryLong("select n from kept")).isEqualTo(7);
    }
  }
}
