package io.sluice.simulation;

import static io.sluice.simulation.Request.Kind.FLOOD;
import static io.sluice.simulation.Request.Kind.LOOKUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.simulation.Request.Kind;
import java.util.function.ToDoubleFunction;
import org.assertj.core.api.AbstractDoubleAssert;

/** Autopilot's figures beside its rival's. Each assertion shows both when it fails. */
record Comparison(Figures autopilot, Figures rival) {
  /** The target against two pools. */
  void protectsLookupsAndKeepsTheFloodsRate() {
    hasLookupP99Under(Math.max(6, 2 * rival.of(LOOKUP).p99())).hasRate(FLOOD, 0.9).hasNoErrors();
  }

  /** The target against the bare pool. */
  Comparison doesNoHarm() {
    rival.series().keySet().forEach(kind -> hasRate(kind, 0.95));
    assertThat(autopilot.errors().keySet())
        .as(describe("errors"))
        .isSubsetOf(rival.errors().keySet());
    return this;
  }

  Comparison hasLookupP99Under(double millis) {
    figure("the lookups' p99", LOOKUP, Figures.Series::p99).isLessThan(millis);
    return this;
  }

  Comparison hasMedianUnder(Kind kind, double millis) {
    figure("the median of " + kind, kind, Figures.Series::p50).isLessThan(millis);
    return this;
  }

  Comparison hasRate(Kind kind, double partOfRivals) {
    double rivals = rival.of(kind).perSecond();
    assertThat(rivals).as(describe("the rival's rate of " + kind)).isPositive();
    figure("the rate of " + kind, kind, Figures.Series::perSecond)
        .isGreaterThanOrEqualTo(partOfRivals * rivals);
    return this;
  }

  Comparison hasNoErrors() {
    assertThat(autopilot.errors()).as(describe("errors")).isEmpty();
    return this;
  }

  String describe(String what) {
    return "%s, of%n  %s%n  %s%n".formatted(what, autopilot, rival);
  }

  private AbstractDoubleAssert<?> figure(
      String what, Kind kind, ToDoubleFunction<Figures.Series> figure) {
    return assertThat(figure.applyAsDouble(autopilot.of(kind))).as(describe(what));
  }
}
