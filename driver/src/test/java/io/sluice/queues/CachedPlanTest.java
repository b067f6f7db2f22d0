package io.sluice.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A shape that has run often is planned with less work, and with the same outcome. */
class CachedPlanTest {
  private static final String QUERY = "select x from system_range(1, 1)";

  @ParameterizedTest
  @EnumSource(Way.class)
  void aKeptPlanServesNoOtherHintConnectionWorkloadOrSettings(Way way) throws Exception {
    try (Rig rig =
            new Rig(
                Server.H2,
                way,
                "band.low.max_concurrent=1",
                "band.low.max_queued=0",
                "rule.r.tag=no",
                "rule.r.reject=no");
        Connection connection = rig.connect()) {
      rig.submit("/*+ query_priority=low */" + rig.gate().sql);
      for (int i = 0; i < 3; i++) {
        assertThat(Rig.query(connection, QUERY)).isEqualTo("1");
      }
      assertRefused(connection, "/*+ query_priority=low */" + QUERY);
      for (Workload other :
          new Workload[] {Workload.current().withPriority(15), Workload.current().withTag("no")}) {
        try (var scope = other.open()) {
          assertRefused(connection, QUERY);
        }
      }
      Rig.query(connection, "set query_priority = low");
      assertRefused(connection, QUERY);
      Rig.query(connection, "reset query_priority");
      assertThat(Rig.query(connection, QUERY)).isEqualTo("1");
      rig.edit("rule.r.kind=select", "rule.r.reject=no");
      assertRefused(connection, QUERY);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aKeptPlanCountsEachRunAsItsOwnTenants(Way way) throws Exception {
    try (Rig rig =
        new Rig(
            Server.H2,
            way,
            "queue.pg_default.tenant_active_statements=1",
            "queue.pg_default.max_queued=0")) {
      try (var scope = Workload.current().withTenant("busy").open()) {
        assertThat(rig.query(QUERY)).isEqualTo("1");
        rig.submit(rig.gate().sql);
        assertThat(catchThrowable(() -> rig.query(QUERY))).isInstanceOf(Refusal.class);
      }
      assertThat(rig.query(QUERY)).isEqualTo("1");
      try (var scope = Workload.current().withTenant("idle").open()) {
        assertThat(rig.query(QUERY)).isEqualTo("1");
      }
    }
  }

  @Test
  void aPlanIsKeptAgainOnceItsSourceOfConnectionsHasBeenReplaced() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL, "bands=on")) {
      Set<ShapeStats.Memo> kept = new HashSet<>();
      for (String source : List.of("", ";IFEXISTS=TRUE")) {
        try (Connection connection =
            DriverManager.getConnection(rig.database.sluiceUrl(rig.settings) + source)) {
          ShapeStats stats =
              connection.unwrap(SluiceConnection.class).session().shapes().plain(QUERY).stats();
          for (int run = 0; run < 3; run++) {
            Rig.query(connection, QUERY);
            kept.add(stats.memo());
          }
        }
      }
      assertThat(kept).hasSize(2);
    }
  }

  private static void assertRefused(Connection connection, String sql) {
    assertThat(catchThrowable(() -> Rig.query(connection, sql))).isInstanceOf(Refusal.class);
  }
}
