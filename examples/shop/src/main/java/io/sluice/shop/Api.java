package io.sluice.shop;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

/** The HTTP side. */
@RestController
class Api {
  private final Orders orders;
  private final JsonMapper json;

  Api(Orders orders, JsonMapper json) {
    this.orders = orders;
    this.json = json;
  }

  @GetMapping("/orders/{id}")
  ResponseEntity<Orders.Order> order(
      @RequestHeader(Tenants.HEADER) String tenant, @PathVariable int id) {
    return ResponseEntity.of(orders.find(tenant, id));
  }

  /** One order a line, as fast as the client reads them. */
  @GetMapping("/export")
  void export(@RequestHeader(Tenants.HEADER) String tenant, HttpServletResponse response)
      throws IOException {
    response.setContentType("application/x-ndjson");
    var out = response.getOutputStream();
    orders.export(
        tenant,
        order -> {
          try {
            out.write(json.writeValueAsBytes(order));
            out.write('\n');
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
