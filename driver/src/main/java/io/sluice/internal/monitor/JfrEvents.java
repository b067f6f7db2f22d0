package io.sluice.internal.monitor;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Digest;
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

  private JfrEvents() {}

  private static boolean isOn() {
    return PRESENT && FlightRecorder.isInitialized();
  }

  static @Nullable WaitSpan waiting(
      Route route,
      String shape,
      @Nullable Digest digest,
      Supplier<@Nullable Limit> firstBlockedOn) {
    return isOn() ? WaitEvent.open(route, shape, digest, firstBlockedOn) : null;
  }

  static void refused(String queue, Cause cause, String shape, @Nullable Digest digest) {
    if (isOn()) {
      RefusalEvent.emit(queue, cause, shape, digest);
    }
  }

  @Name("io.sluice.Wait")
  @Label("Queue Wait")
  @Description("A statement waited in a resource queue")
  @Category("Sluice")
  static final class WaitEvent extends Event implements WaitSpan {
    @Label("Queue")
    @Nullable String queue;

    @Label("Priority")
    int priority;

    @Label("Waiting For")
    @Description("The limit that it lacked when the wait began")
    @Nullable String waitingFor;

    @Label("SQL Shape")
    @Nullable String sql;

    @Label("Digest")
    @Nullable String digest;

    @Label("Started")
    boolean started;

    static @Nullable WaitSpan open(
        Route route,
        String shape,
        @Nullable Digest digest,
        Supplier<@Nullable Limit> firstBlockedOn) {
      WaitEvent event = new WaitEvent();
      if (!event.isEnabled()) {
        return null;
      }
      event.begin();
      Limit blockedOn = firstBlockedOn.get();
      event.queue = route.queue().name();
      event.priority = route.priority();
      event.waitingFor = blockedOn == null ? null : blockedOn.name();
      event.sql = shape;
      event.digest = digest == null ? null : digest.id();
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

    @Label("Digest")
    @Nullable String digest;

    static void emit(String queue, Cause cause, String shape, @Nullable Digest digest) {
      RefusalEvent event = new RefusalEvent();
      event.queue = queue;
      event.reason = cause.label();
      event.sql = shape;
      event.digest = digest == null ? null : digest.id();
      event.commit();
    }
  }
}
