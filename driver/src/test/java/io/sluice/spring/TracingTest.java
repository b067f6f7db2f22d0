package io.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.IdGenerator;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** With an {@code OpenTelemetry} bean and no agent, as Boot's own tracing has it. */
class TracingTest {
  private final InMemorySpanExporter exported = InMemorySpanExporter.create();
  private final AtomicLong started = new AtomicLong();
  private final IdGenerator ids =
      new IdGenerator() {
        @Override
        public String generateSpanId() {
          return SpanId.fromLong(started.incrementAndGet());
        }

        @Override
        public String generateTraceId() {
          return IdGenerator.random().generateTraceId();
        }
      };
  private final OpenTelemetry telemetry =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .setIdGenerator(ids)
                  .addSpanProcessor(SimpleSpanProcessor.create(exported))
                  .build())
          .build();

  @Test
  void aWaitForAConnectionIsASpanOfItsRequestAndOneOutsideATraceIsNone() throws Exception {
    try (var context = new AnnotationConfigApplicationContext();
        Rig rig = new Rig(Server.H2, Way.DATA_SOURCE, "queue.pg_default.max_connections=1")) {
      context.registerBean(OpenTelemetry.class, () -> telemetry);
      context.register(SluiceAutoConfiguration.Tracing.class);
      context.refresh();
      Span request = telemetry.getTracer("test").spanBuilder("request").startSpan();
      List<Task<String>> waiters;
      try (Connection unused = rig.connect()) {
        Task<String> traced =
            Task.start(
                () -> {
                  try (Scope ignored = request.makeCurrent()) {
                    return rig.query("select 1");
                  }
                });
        waiters = List.of(traced, Task.start(() -> rig.query("select 1")));
        Task.until("both waited", () -> rig.engine().activity().size() == 2 && started.get() == 2);
      }
      waiters.forEach(Task::result);

      assertThat(exported.getFinishedSpanItems())
          .singleElement()
          .satisfies(
              span -> {
                assertThat(span.getName()).isEqualTo("sluice.wait");
                assertThat(span.getParentSpanId()).isEqualTo(request.getSpanContext().getSpanId());
                assertThat(span.getAttributes().get(AttributeKey.stringKey("sluice.limit")))
                    .isEqualTo("max_connections");
              });
    }
  }
}
