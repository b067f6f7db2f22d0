package io.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs after every test: no statement is left over, and every count is back at zero. */
public final class LeakCheck implements AfterEachCallback {
  /** A leak fails the test that made it, and no later one. */
  private static final Set<Engine> REPORTED = Collections.newSetFromMap(new IdentityHashMap<>());

  @Override
  public void afterEach(ExtensionContext context) {
    run();
  }

  static void run() {
    for (Engine engine : Engines.all()) {
      if (!REPORTED.contains(engine)) {
        // A test's other threads may still be on their way out.
        for (int i = 0; i < 5000 && !leaks(engine).isEmpty(); i++) {
          LockSupport.parkNanos(1_000_000);
        }
        List<String> leaks = leaks(engine);
        if (!leaks.isEmpty()) {
          REPORTED.add(engine);
        }
        assertThat(leaks).as("left over").isEmpty();
      }
    }
  }

  /** What an engine still runs or counts. */
  public static List<String> leaks(Engine engine) {
    List<String> leaks = new ArrayList<>();
    engine.executions().forEach(each -> leaks.add("a statement that is " + each.state()));
    for (Limit limit : engine.limits()) {
      if (limit.used() != 0) {
        leaks.add(limit.used() + " of " + limit.name());
      }
    }
    return leaks;
  }
}
