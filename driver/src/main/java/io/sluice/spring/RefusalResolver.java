package io.sluice.spring;

import io.sluice.api.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers a request that has failed on a {@link Refusal}, unless the application's own handlers
 * have.
 *
 * <p>It leaves alone a response that has begun. The exception then reaches the server, which breaks
 * the connection, so that the client does not take a part for the whole.
 */
final class RefusalResolver implements HandlerExceptionResolver, Ordered {
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    Refusal refusal = Refusal.find(thrown).orElse(null);
    HttpStatus status = refusal == null ? null : status(refusal);
    if (refusal == null || status == null || response.isCommitted()) {
      return null;
    }
    refusal
        .retryAfter()
        .ifPresent(
            time ->
                response.setHeader(
                    HttpHeaders.RETRY_AFTER,
                    Long.toString(time.plusNanos(999_999_999).toSeconds())));
    try {
      response.sendError(status.value());
    } catch (IOException clientHasGone) {
      return null;
    }
    return new ModelAndView();
  }

  /** Null for a cancel, which is a failure like any other. */
  private static @Nullable HttpStatus status(Refusal refusal) {
    boolean mayRetry = refusal.retryAfter().isPresent();
    return switch (refusal.reason()) {
      case FULL, QUARANTINE -> HttpStatus.TOO_MANY_REQUESTS;
      case RULE -> mayRetry ? HttpStatus.TOO_MANY_REQUESTS : HttpStatus.FORBIDDEN;
      case QUEUE_TIMEOUT, STATEMENT_TIMEOUT, DEADLINE ->
          mayRetry ? HttpStatus.SERVICE_UNAVAILABLE : HttpStatus.GATEWAY_TIMEOUT;
      case COST -> HttpStatus.valueOf(422); // Its constant differs between versions of Spring.
      case CANCELLED -> null;
    };
  }
}
