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
            answer -> assertThat(answer).startsWith("404"),
            report -> assertThat(report).isEqualTo("200 1"));
  }
}
