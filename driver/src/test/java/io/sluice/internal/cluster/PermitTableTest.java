package io.sluice.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.cluster.PermitEntry.State;
import java.util.List;
import org.junit.jupiter.api.Test;

class PermitTableTest {
  private final PermitTable permits = new PermitTable();

  private PermitEntry waiterOfSession(long session) {
    permits.restate(session);
    permits.open(RejoinedFraction.ALL);
    List<ClusterRequest.Charge> charges = List.of(new ClusterRequest.Charge("limit", 1, 1, true));
    ClusterRequest request = new ClusterRequest(ClusterRequest.Rank.ORDINARY, 20, "", charges);
    PermitEntry entry = permits.ask(request, System.nanoTime(), null, () -> {});
    permits.drain();
    permits.answer(session, entry.id, 1, 1);
    return entry;
  }

  @Test
  void aGrantToTheOldSessionStartsNothingOnceTheNewOneHasStatedWhatItHolds() {
    PermitEntry waiter = waiterOfSession(1);
    assertThat(permits.restate(2)).isEmpty();

    permits.answer(1, waiter.id, 0, 0);

    assertThat(waiter.state()).isEqualTo(State.ASKED);
    assertThat(permits.drain()).startsWith("ask");
    permits.answer(2, waiter.id, 0, 0);
    assertThat(waiter.state()).isEqualTo(State.HELD);
  }

  @Test
  void aGrantThatComesBeforeThatIsStatedAsHeld() {
    PermitEntry waiter = waiterOfSession(1);

    permits.answer(1, waiter.id, 0, 0);

    assertThat(permits.restate(2)).startsWith("hold");
  }
}
