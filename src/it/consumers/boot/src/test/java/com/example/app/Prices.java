package com.example.app;

import io.sluice.api.Workload;
import io.sluice.spring.InWorkload;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Prices {
  public record Seen(Workload workload, boolean decorated, Thread thread) {}

  private final Items items;

  Prices(Items items) {
    this.items = items;
  }

  /** Hibernate sends the update only as the transaction commits. */
  @InWorkload(queue = "batch", tag = "frozen")
  @Transactional
  public void raise(int id) {
    items.findById(id).orElseThrow().price++;
  }

  @Async
  @InWorkload(priority = 7)
  public Future<Seen> inBackground() {
    return CompletableFuture.completedFuture(
        new Seen(Workload.current(), Shop.DECORATED.get(), Thread.currentThread()));
  }
}
