package io.sluice.internal.engine;

import io.sluice.internal.execution.Session;
import io.sluice.internal.execution.SessionRegistry;
import io.sluice.internal.monitor.Listeners;
import io.sluice.internal.runtime.Clock;

/** What all engines of a JVM share. */
record JvmServices(
    Clock clock,
    Housekeeper housekeeper,
    Listeners listeners,
    SessionRegistry<Session> sessions,
    Retention retention) {
  JvmServices(Clock clock) {
    this(
        clock,
        new Housekeeper(clock),
        new Listeners(),
        new SessionRegistry<>(Session.class),
        new Retention());
  }
}
