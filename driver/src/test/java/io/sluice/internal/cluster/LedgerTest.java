package io.sluice.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.cluster.Entry.State;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerTest {
  private final Ledger ledger = new Ledger();

  private Entry waiterOfSession(long session) {
    ledger.restate(session);
    ledger.open(Quorum.ALL);
    List<Request.Charge> charges = List.of(new Request.Charge("limit", 1, 1, true));
    Request request = new Request(Request.Rank.ORDINARY, 20, "", charges);
    Entry entry = ledger.ask(request, System.nanoTime(), null, () -> {});
    ledger.drain();
    ledger.answer(session, entry.id, 1, 1);
    return entry;
  }

  @Test
  void aGrantToTheOldSessionStartsNothingOnceTheNewOneHasStatedWhatItHolds() {
    Entry waiter = waiterOfSession(1);
    assertThat(ledger.restate(2)).isEmpty();

    ledger.answer(1, waiter.id, 0, 0);

    assertThat(waiter.state()).isEqualTo(State.ASKED);
    assertThat(ledger.drain()).startsWith("ask");
    ledger.answer(2, waiter.id, 0, 0);
    assertThat(waiter.state()).isEqualTo(State.HELD);
  }

  @Test
  void aGrantThatComesBeforeThatIsStatedAsHeld() {
    Entry waiter = waiterOfSession(1);

    ledger.answer(1, waiter.id, 0, 0);

    assertThat(ledger.restate(2)).startsWith("hold");
  }
}
