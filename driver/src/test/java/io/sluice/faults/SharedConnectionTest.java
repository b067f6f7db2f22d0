package io.sluice.faults;

import static io.sluice.faults.Faults.assertFullLimit;
import static io.sluice.faults.Faults.rig;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Drivers let several threads use one connection, each with statements of its own. */
class SharedConnectionTest {
  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB);
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void eachThreadGetsItsOwnAnswers(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way)) {
      for (int round = 0; round < 20; round++) {
        try (Connection connection = rig.connect()) {
          List<Task<Integer>> threads = new ArrayList<>();
          for (int i = 0; i < 4; i++) {
            int factor = i;
            threads.add(Task.start(() -> sumTenTimes(connection, factor)));
          }
          assertThat(threads.stream().map(Task::result)).containsExactly(0, 150, 300, 450);
        }
      }
      assertFullLimit(rig);
    }
  }

  private static int sumTenTimes(Connection connection, int factor) throws SQLException {
    int total = 0;
    try (PreparedStatement sum = connection.prepareStatement("select sum(x * ?) from t")) {
      for (int i = 0; i < 10; i++) {
        sum.setInt(1, factor);
        ResultSet rows = sum.executeQuery();
        total += rows.next() ? rows.getInt(1) : -1;
      }
    }
    return total;
  }
}
