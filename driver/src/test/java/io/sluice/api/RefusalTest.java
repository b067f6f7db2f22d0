package io.sluice.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class RefusalTest {
  @Test
  void itIsFoundThroughCausesAndNextExceptionsEvenIfTheyFormALoop() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL, "rule.r.kind=delete", "rule.r.reject=no")) {
      SQLException refusal =
          catchThrowableOfType(SQLException.class, () -> rig.query("delete from t"));
      SQLException rethrown = new SQLException("rethrown");
      RuntimeException outer = new RuntimeException(rethrown);
      rethrown.initCause(outer);
      assertThat(Refusal.find(outer)).isEmpty();

      rethrown.setNextException(new SQLException("first"));
      rethrown.setNextException(new SQLException("second", refusal));
      assertThat(Refusal.find(outer)).containsSame((Refusal) refusal);
    }
  }
}
