package io.sluice.spring;

import io.sluice.api.Workload;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * Keeps the workload of an {@link InWorkload} method for the body that it returns to write later.
 */
final class StreamedBodies {
  private StreamedBodies() {}

  /** Any other result is returned as it is, and so is one whose declared type a lambda lacks. */
  static @Nullable Object inWorkload(@Nullable Object result, Method method, Workload workload) {
    if (result instanceof StreamingResponseBody body
        && method.getReturnType().isAssignableFrom(StreamingResponseBody.class)) {
      return inWorkload(body, workload);
    } else if (result instanceof ResponseEntity<?> entity
        && entity.getClass() == ResponseEntity.class
        && entity.getBody() instanceof StreamingResponseBody body
        && ResolvableType.forMethodReturnType(method)
            .getGeneric()
            .toClass()
            .isAssignableFrom(StreamingResponseBody.class)) {
      return ResponseEntity.status(entity.getStatusCode())
          .headers(entity.getHeaders())
          .body(inWorkload(body, workload));
    }
    return result;
  }

  private static StreamingResponseBody inWorkload(StreamingResponseBody body, Workload workload) {
    return out -> {
      try (var ignored = workload.open()) {
        body.writeTo(out);
      }
    };
  }
}
