package io.sluice.servicebench;

import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * The figures of one run, or of several together. A failure is an error or a refusal.
 *
 * @param p50 of the lookups, in milliseconds, as is {@code p99}
 * @param work the flood's units a second
 */
record Result(
    double p50, double p99, double work, List<String> failedLookups, List<String> failedFlood) {

  /** The median of each figure, and all of the failures. */
  static Result of(List<Result> runs) {
    return new Result(
        median(runs, Result::p50),
        median(runs, Result::p99),
        median(runs, Result::work),
        all(runs, Result::failedLookups),
        all(runs, Result::failedFlood));
  }

  int failures() {
    return failedLookups.size() + failedFlood.size();
  }

  private static double median(List<Result> runs, ToDoubleFunction<Result> figure) {
    return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
  }

  private static List<String> all(List<Result> runs, Function<Result, List<String>> failures) {
    return runs.stream().map(failures).flatMap(List::stream).toList();
  }
}
