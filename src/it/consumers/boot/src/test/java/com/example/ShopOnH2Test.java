package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** With nothing set but the URL. */
class ShopOnH2Test extends ShopContract {
  @BeforeAll
  void startShop() {
    start(Server.H2);
  }

  @Test
  void theEndpointCannotCancelByDefault() throws Exception {
    assertThat(cancelAWaiter())
        .satisfiesExactly(
            answer -> assertThat(answer).startsWith("405"),
            report -> assertThat(report).isEqualTo("200 1"));
  }

  @Test
  void theConsoleIsReadOnlyByDefault() throws Exception {
    assertThat(get("/actuator/sluice/console")).startsWith("200 <!doctype html>");
    assertThat(get("/actuator/sluice/console/1m")).contains("\"writable\":false");
    assertThat(post("/actuator/sluice", "{\"sql\": \"SHOW QUEUE ACTIVITY\"}")).isEqualTo(405);
  }
}
