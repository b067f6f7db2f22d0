package io.sluice.transparency;

import io.sluice.transparency.Step.Action;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/** Generated sequences of steps. */
final class Steps {
  private Steps() {}

  static Arbitrary<List<Step>> any(int most) {
    return upTo(most, anyStep());
  }

  /**
   * Short checkouts that use one statement at a time, as most applications do, with any step here
   * and there. Most other sequences soon pin their connection.
   */
  static Arbitrary<List<Step>> requests(int most) {
    Arbitrary<List<Step>> statement =
        inOrder(
            one(Action.PREPARE),
            one(Action.BIND),
            upTo(
                3,
                step(
                    Action.BIND,
                    Action.SET_OPTION,
                    Action.MUTATE,
                    Action.ADD_BATCH,
                    Action.ASK_STATEMENT,
                    Action.BIND_WRONGLY)),
            step(Action.EXECUTE, Action.EXECUTE, Action.EXECUTE, Action.EXECUTE_BATCH)
                .map(List::of),
            one(Action.READ),
            upTo(2, anyStep()),
            one(Action.CLOSE),
            upTo(1, step(Action.TRANSACTION)));
    return flatten(
        upTo(
            most,
            inOrder(
                upTo(3, step(Action.SET_STATE, Action.ASK_CONNECTION)),
                statement,
                flatten(upTo(2, statement)),
                one(Action.RECONNECT))));
  }

  private static Arbitrary<Step> anyStep() {
    Arbitrary<Action> action =
        Arbitraries.frequency(
            Stream.of(Action.values()).map(each -> Tuple.of(each.weight, each)).toList());
    Arbitrary<Integer> slot = Arbitraries.frequency(Tuple.of(3, 0), Tuple.of(1, 1));
    return Combinators.combine(action, slot, choice()).as(Step::new);
  }

  private static Arbitrary<Step> step(Action... actions) {
    return Combinators.combine(Arbitraries.of(actions), Arbitraries.just(0), choice())
        .as(Step::new);
  }

  private static Arbitrary<List<Step>> one(Action action) {
    return step(action).map(List::of);
  }

  private static Arbitrary<Integer> choice() {
    return Arbitraries.integers().between(0, 999).withDistribution(RandomDistribution.uniform());
  }

  private static <T> Arbitrary<List<T>> upTo(int most, Arbitrary<T> each) {
    return each.list().ofMaxSize(most).withSizeDistribution(RandomDistribution.uniform());
  }

  @SafeVarargs
  private static Arbitrary<List<Step>> inOrder(Arbitrary<List<Step>>... parts) {
    return flatten(Combinators.combine(List.of(parts)).as(all -> all));
  }

  private static Arbitrary<List<Step>> flatten(Arbitrary<List<List<Step>>> parts) {
    return parts.map(all -> all.stream().flatMap(List::stream).toList());
  }
}
