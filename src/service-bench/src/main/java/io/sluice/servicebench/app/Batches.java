package io.sluice.servicebench.app;

import io.sluice.spring.InWorkload;
import org.springframework.data.domain.Limit;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Transactions that are long, although each of their statements is quick. */
@Service
@SmallPool
@InWorkload(queue = "bulk")
class Batches {
  private static final long MAIL_MILLIS = 30;

  private final Purchases purchases;
  private final Meter meter;

  Batches(Purchases purchases, Meter meter) {
    this.purchases = purchases;
    this.meter = meter;
  }

  /** One query for the purchases, and one more for the items of each. */
  @Transactional(readOnly = true)
  int countItems(int tenant) {
    int items = 0;
    for (Purchase purchase : purchases.oldest(tenant, Limit.of(1000))) {
      items += purchase.items().size();
      meter.count();
      if (!meter.isRunning()) {
        break;
      }
    }
    return items;
  }

  /** Updates each purchase, and then waits as if for a mail server. */
  @Transactional
  void sendReminders(int tenant) throws InterruptedException {
    for (Purchase purchase : purchases.oldest(tenant, Limit.of(10))) {
      purchase.remind();
      purchases.flush();
      meter.count();
      if (!meter.isRunning()) {
        break;
      }
      Thread.sleep(MAIL_MILLIS);
    }
  }
}
