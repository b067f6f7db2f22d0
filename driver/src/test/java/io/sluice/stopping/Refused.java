package io.sluice.stopping;

import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.testing.Rig;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What these tests share. */
final class Refused {
  private Refused() {}

  static Refusal by(ThrowingCallable work) {
    return of(catchThrowable(work));
  }

  static Refusal of(Throwable thrown) {
    return Refusal.find(thrown).orElseThrow(() -> new AssertionError("No refusal", thrown));
  }

  static <T> T in(Workload workload, Callable<T> work) throws Exception {
    try (var scope = workload.open()) {
      return work.call();
    }
  }

  static Workload tenant(String name) {
    return Workload.current().withTenant(name);
  }

  /** One column of one of Sluice's own statements. */
  static List<Object> column(Rig rig, String sql, String column) throws SQLException {
    return rig.show(sql).stream().map(row -> row.get(column)).toList();
  }

  static List<Object> waitingFor(Rig rig) throws SQLException {
    return column(rig, "SHOW QUEUE ACTIVITY", "waiting_for").stream()
        .filter(Objects::nonNull)
        .toList();
  }
}
