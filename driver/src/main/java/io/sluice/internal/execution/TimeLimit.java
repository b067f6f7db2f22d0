package io.sluice.internal.execution;

import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The first of a running statement's time limits to run out, and the nanoseconds until it does. */
record TimeLimit(CancelRequest.Source source, long left) {
  private static final TimeLimit NONE = new TimeLimit(CancelRequest.Source.TIMEOUT, Long.MAX_VALUE);

  /**
   * The limits are those of the settings now, so a change binds or spares what runs already.
   *
   * @param route null for a statement that no limit applies to
   * @param queryTimeLeft what a wait has left of {@code setQueryTimeout}, which the driver's own
   *     timer does not know
   * @param untilDeadline {@link Settings#NONE} if it has no deadline
   */
  static TimeLimit of(
      Router router, @Nullable Route route, long ran, long queryTimeLeft, long untilDeadline) {
    if (route == null) {
      return NONE;
    }
    QueueSettings queue =
        Objects.requireNonNullElse(router.queue(route.queue().name()), route.queue()).settings();
    TimeLimit first = NONE.orSooner(CancelRequest.Source.QUERY_TIMEOUT, queryTimeLeft - ran);
    return queue.mode() != Mode.ENFORCE
        ? first
        : first
            .orSooner(
                CancelRequest.Source.TIMEOUT,
                route.queued() ? queue.statementTimeout() - ran : Long.MAX_VALUE)
            .orSooner(CancelRequest.Source.DEADLINE, untilDeadline);
  }

  private TimeLimit orSooner(CancelRequest.Source other, long otherLeft) {
    return otherLeft < left ? new TimeLimit(other, otherLeft) : this;
  }

  String why(long waited, long ran) {
    String name =
        switch (source) {
          case DEADLINE -> "its workload's deadline";
          case QUERY_TIMEOUT -> "the query timeout";
          default -> "statement_timeout";
        };
    return "the statement outran %s: it waited %s and ran %s"
        .formatted(name, Errors.millis(waited), Errors.millis(ran));
  }
}
