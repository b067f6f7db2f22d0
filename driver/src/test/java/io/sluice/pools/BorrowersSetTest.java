package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mchange.v2.c3p0.ComboPooledDataSource;
import io.sluice.pools.Pooled.Place;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** No connection's SET reaches the pool's next borrower. */
class BorrowersSetTest {
  private static final String SET = "set statement_mem = '64MB'";
  private static final String SHOW = "show statement_mem";
  private static final String SESSION = "select session_id()";

  static Stream<Arguments> everyWay() {
    return Pooled.cases(Place.values()).filter(BorrowersSetTest::showsTheReturn);
  }

  static Stream<Arguments> withASluiceUrl() {
    return Pooled.cases(Place.URL, Place.BOTH).filter(BorrowersSetTest::showsTheReturn);
  }

  private static boolean showsTheReturn(Arguments way) {
    return way.get()[1] != Place.URL
        || (way.get()[0] != Brand.DRUID && way.get()[0] != Brand.AGROAL);
  }

  @ParameterizedTest
  @EnumSource(names = {"DRUID", "AGROAL"})
  void aPoolThatGivesNoSignOfAReturnIsRefused(Brand brand) throws Exception {
    try (Pooled pooled = new Pooled(H2, brand, Place.URL, 1);
        Connection connection = pooled.connect()) {
      assertRefusesSet(connection);
    }
  }

  @ParameterizedTest
  @MethodSource("everyWay")
  void aSetLastsUntilTheReturn(Brand brand, Place place) throws Exception {
    try (Pooled pooled = new Pooled(H2, brand, place, 1)) {
      String session = pooled.query(SESSION);
      for (int borrower = 0; borrower < 3; borrower++) {
        try (Connection connection = pooled.connect()) {
          assertThat(query(connection, SESSION)).isEqualTo(session);
          assertThat(query(connection, SHOW)).isEqualTo("125MB");
          query(connection, SET);
          connection.clearWarnings(); // As Hibernate does.
          assertThat(query(connection, SHOW)).isEqualTo("64MB");
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("withASluiceUrl")
  void aSetInThePoolsInitSqlIsForEveryBorrower(Brand brand, Place place) throws Exception {
    try (Pooled pooled =
        new Pooled(
            H2,
            url -> brand.createWithOwnSql(url, "set statement_mem = '32MB'", "select 1"),
            place)) {
      assertThat(pooled.query(SHOW)).isEqualTo("32MB");
      pooled.query(SET);
      assertThat(pooled.query(SHOW)).isEqualTo("32MB");
    }
  }

  @Test
  void aC3p0ThatMarksNoRequestsIsRefused() throws Exception {
    try (Pooled pooled = new Pooled(H2, Brand.C3P0, Place.URL, 1)) {
      ((ComboPooledDataSource) pooled.pool).setMarkSessionBoundaries("never");
      try (Connection connection = pooled.connect()) {
        assertRefusesSet(connection);
      }
    }
  }

  @Test
  void anotherPoolIsRefusedUnlessItMarksRequests() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL);
        Connection connection = HomeMadeConnectionPool.open(rig)) {
      assertRefusesSet(connection);
      connection.beginRequest();
      query(connection, SET);
      assertThat(query(connection, SHOW)).isEqualTo("64MB");
      connection.endRequest();
      assertRefusesSet(connection);
    }
  }

  private static final class HomeMadeConnectionPool {
    static Connection open(Rig rig) throws SQLException {
      return rig.connect();
    }
  }

  private static void assertRefusesSet(Connection connection) throws SQLException {
    assertThatThrownBy(() -> query(connection, SET))
        .isInstanceOf(SQLNonTransientException.class)
        .hasFieldOrPropertyWithValue("SQLState", "55000")
        .hasMessageContainingAll("statement_mem", "hint", "Workload", "SluiceDataSource");
    assertThat(query(connection, SHOW)).isEqualTo("125MB");
  }

  @Test
  void aConnectionOfNoPoolKeepsItsSet() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL);
        Connection connection = rig.connect()) {
      query(connection, SET);
      connection.clearWarnings();
      connection.setAutoCommit(false);
      connection.rollback();
      assertThat(query(connection, SHOW)).isEqualTo("64MB");
    }
  }
}
