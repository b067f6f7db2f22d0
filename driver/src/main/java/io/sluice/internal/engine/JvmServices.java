package io.sluice.internal.engine;

import io.sluice.internal.execution.Session;
import io.sluice.internal.execution.SessionRegistry;
import io.sluice.internal.monitor.Listeners;
import io.sluice.internal.runtime.Clock;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;

/**
 * What all engines of a JVM share.
 *
 * @param responder replies for an engine to an operator's request from its cluster
 */
record JvmServices(
    Clock clock,
    Housekeeper housekeeper,
    Listeners listeners,
    SessionRegistry<Session> sessions,
    Retention retention,
    AtomicReference<BiFunction<Engine, String, byte[]>> responder) {
  JvmServices(Clock clock) {
    this(
        clock,
        new Housekeeper(clock),
        new Listeners(),
        new SessionRegistry<>(Session.class),
        new Retention(),
        new AtomicReference<>((engine, request) -> new byte[0]));
  }
}
