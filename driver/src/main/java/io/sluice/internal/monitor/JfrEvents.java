package io.sluice.internal.monitor;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.routing.Route;
import java.util.function.Supplier;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;

/**
 * Flight Recorder events. Loading an event class starts the recorder's machinery, which is slow, so
 * none is touched before something else has started it.
 */
final class JfrEvents {
  private static final boolean PRESENT = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  /** A wait that is being recorded. */
  interface Span {
    void finish(boolean started);
  }

  private JfrEvents() {}

  private static boolean isOn() {
    return PRESENT && FlightRecorder.isInitialized();
  }

  static @Nullable Span waiting(
      Route route, Supplier<String> shape, Supplier<@Nullable Limit> firstBlockedOn) {
    return isOn() ? WaitEvent.open(route, shape, firstBlockedOn) : null;
  }

  static void refused(String queue, Cause cause, String shape) {
    if (isOn()) {
      RefusalEvent.emit(queue, cause, shape);
    }
  }

  @Name("io.sluice.Wait")
  @Label("Queue Wait")
  @Description("A statement waited in a resource queue")
  @Category("Sluice")
  static final class WaitEvent extends Event implements Span {
    @Label("Queue")
    @Nullable String queue;

    @Label("Priority")
    int priority;

    @Label("Waiting For")
    @Description("The limit that it lacked when the wait began")
    @Nullable String waitingFor;

    @Label("SQL Shape")
    @Nullable String sql;

    @Label("Started")
    boolean started;

    static @Nullable Span open(
        Route route, Supplier<String> shape, Supplier<@Nullable Limit> firstBlockedOn) {
      WaitEvent event = new WaitEvent();
      if (!event.isEnabled()) {
        return null;
      }
      event.begin();
      Limit blockedOn = firstBlockedOn.get();
      event.queue = route.queue().name();
      event.priority = route.priority();
      event.waitingFor = blockedOn == null ? null : blockedOn.name();
      event.sql = shape.get();
      return event;
    }

    @Override
    public void finish(boolean granted) {
      started = granted;
      commit();
    }
  }

  @Name("io.sluice.Refusal")
  @Label("Refusal")
  @Description("Sluice turned a statement away or stopped it")
  @Category("Sluice")
  static final class RefusalEvent extends Event {
    @Label("Queue")
    @Nullable String queue;

    @Label("Reason")
    @Nullable String reason;

    @Label("SQL Shape")
    @Nullable String sql;

    static void emit(String queue, Cause cause, String shape) {
      RefusalEvent event = new RefusalEvent();
      event.queue = queue;
      event.reason = cause.label();
      event.sql = shape;
      event.commit();
    }
  }
}
