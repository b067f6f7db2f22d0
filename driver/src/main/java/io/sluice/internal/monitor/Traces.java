package io.sluice.internal.monitor;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.routing.Route;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Digest;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes each wait an OpenTelemetry span, in the trace of the thread that waits. With no trace it
 * does nothing, so it never initializes the global instance before the application has.
 *
 * <p>The API is called by reflection, because the Java agent has its own copy in another package,
 * and most applications that run under the agent have no other.
 */
public final class Traces {
  private static final String API = "io.opentelemetry.api.";
  private static final String AGENTS_API = "io.opentelemetry.javaagent.shaded." + API;
  private static final Log.RateLimit FAULTS = new Log.RateLimit();
  private static final AtomicReference<@Nullable Traces> INSTALLED = new AtomicReference<>();

  /** Looked for at the first wait. */
  private static final class Global {
    static final @Nullable Traces AGENTS = find(AGENTS_API, null);
    static final @Nullable Traces PLAIN = find(API, null);
  }

  /** Null for the global one. */
  private final @Nullable Object openTelemetry;

  private final Method global;
  private final Method current;
  private final Method isRecording;
  private final Method getTracer;
  private final Method spanBuilder;
  private final Method startSpan;
  private final Method setAttribute;
  private final Method end;

  private Traces(String api, @Nullable Object openTelemetry) throws ReflectiveOperationException {
    Class<?> span = Class.forName(api + "trace.Span");
    this.openTelemetry = openTelemetry;
    global = Class.forName(api + "GlobalOpenTelemetry").getMethod("get");
    current = span.getMethod("current");
    isRecording = span.getMethod("isRecording");
    getTracer = global.getReturnType().getMethod("getTracer", String.class);
    spanBuilder = getTracer.getReturnType().getMethod("spanBuilder", String.class);
    startSpan = spanBuilder.getReturnType().getMethod("startSpan");
    setAttribute = span.getMethod("setAttribute", String.class, String.class);
    end = span.getMethod("end");
  }

  private static @Nullable Traces find(String api, @Nullable Object openTelemetry) {
    try {
      return new Traces(api, openTelemetry);
    } catch (ReflectiveOperationException absent) {
      return null;
    }
  }

  /** Uses this {@code OpenTelemetry} in place of the global one, until the result is run. */
  public static Runnable install(Object openTelemetry) {
    Traces traces = find(API, openTelemetry);
    INSTALLED.set(traces);
    return () -> INSTALLED.compareAndSet(traces, null);
  }

  /** Starts the span of a wait, or returns null if this thread is not being traced. */
  static @Nullable WaitSpan waiting(
      Route route, @Nullable Digest digest, Supplier<@Nullable Limit> blockedOn) {
    Traces traces = Global.AGENTS != null ? Global.AGENTS : INSTALLED.get();
    traces = traces != null ? traces : Global.PLAIN;
    try {
      return traces == null ? null : traces.start(route, digest, blockedOn);
    } catch (ReflectiveOperationException e) {
      failed(e);
      return null;
    }
  }

  private @Nullable WaitSpan start(
      Route route, @Nullable Digest digest, Supplier<@Nullable Limit> blockedOn)
      throws ReflectiveOperationException {
    if (!(Boolean) isRecording.invoke(current.invoke(null))) {
      return null;
    }
    Limit limit = blockedOn.get();
    Object tracer =
        getTracer.invoke(openTelemetry == null ? global.invoke(null) : openTelemetry, "io.sluice");
    Object span = startSpan.invoke(spanBuilder.invoke(tracer, "sluice.wait"));
    setAttribute.invoke(span, "sluice.queue", route.queue().name());
    if (limit != null) {
      setAttribute.invoke(span, "sluice.limit", limit.name());
    }
    if (digest != null) {
      setAttribute.invoke(span, "sluice.digest", digest.id());
    }
    return started -> {
      try {
        setAttribute.invoke(span, "sluice.outcome", started ? "started" : "refused");
        end.invoke(span);
      } catch (ReflectiveOperationException e) {
        failed(e);
      }
    };
  }

  private static void failed(Exception e) {
    if (FAULTS.allows()) {
      Log.get().warn("Could not trace a wait", e);
    }
  }
}
