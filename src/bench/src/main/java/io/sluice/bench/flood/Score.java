package io.sluice.bench.flood;

import java.sql.SQLException;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** One contestant's runs of one load. */
record Score(Contestant contestant, List<Run.Result> runs) {
  double median(ToDoubleFunction<Run.Result> figure) {
    return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
  }

  long errorCount() {
    return runs.stream().mapToLong(run -> run.tally().errorCount()).sum();
  }

  List<Exception> errors() {
    return runs.stream().flatMap(run -> run.tally().errors().stream()).toList();
  }

  /**
   * Whether a handler for one of these errors, by class and any SQL state, would catch that one.
   */
  boolean hasErrorLike(Exception other) {
    return errors().stream()
        .filter(own -> own.getClass().isInstance(other))
        .anyMatch(
            own ->
                !(own instanceof SQLException sql)
                    || sql.getSQLState() == null
                    || sql.getSQLState().equals(((SQLException) other).getSQLState()));
  }
}
