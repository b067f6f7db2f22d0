package io.sluice.servicebench.app;

import java.util.concurrent.atomic.LongAdder;
import org.springframework.stereotype.Component;

/** Counts a flood's work as it is done, and cuts its backlog short once a run is over. */
@Component
public class Meter {
  private final LongAdder units = new LongAdder();
  private volatile boolean running;

  public void count() {
    units.increment();
  }

  public long units() {
    return units.sum();
  }

  public boolean isRunning() {
    return running;
  }

  public void setRunning(boolean running) {
    this.running = running;
  }
}
