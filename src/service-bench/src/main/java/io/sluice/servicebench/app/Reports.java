package io.sluice.servicebench.app;

import io.sluice.servicebench.app.Purchases.Week;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * Reports whose transaction begins with something quick. No annotation tells Sluice of them: a rule
 * matches their pages, and by then the connection is pinned.
 */
@Service
@SmallPool
@Transactional(readOnly = true)
class Reports {
  private static final int PAGES = 8;

  private final Purchases purchases;
  private final EntityManager entities;
  private final Meter meter;

  Reports(Purchases purchases, EntityManager entities, Meter meter) {
    this.purchases = purchases;
    this.entities = entities;
    this.meter = meter;
  }

  /** Looks up the last id, and then sums up the purchases, a range of ids at a time. */
  List<Week> weekly() {
    int size = purchases.lastId() / PAGES + 1;
    List<Week> weeks = new ArrayList<>();
    for (int page = 0; page < PAGES; page++) {
      weeks.addAll(purchases.weeks(page * size, (page + 1) * size));
      meter.count();
      if (!meter.isRunning()) {
        break;
      }
    }
    return weeks;
  }

  List<Week> weeklyWithMoreMemory() {
    entities.createNativeQuery("set local work_mem = '16MB'").executeUpdate();
    return weekly();
  }
}
