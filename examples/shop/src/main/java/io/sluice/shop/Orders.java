package io.sluice.shop;

import io.sluice.spring.InWorkload;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The queries. */
@Repository
class Orders {
  record Order(int id, int cents, String note) {}

  private static final String OF_TENANT = "select id, cents, note from orders where tenant = ?";

  private final JdbcClient jdbc;

  Orders(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  Optional<Order> find(String tenant, int id) {
    return jdbc.sql(OF_TENANT + " and id = ?").params(tenant, id).query(Order.class).optional();
  }

  /** Holds its slot, and its connection, for as long as the reader takes. */
  @InWorkload(queue = "exports")
  @Transactional(readOnly = true)
  void export(String tenant, Consumer<Order> reader) {
    try (Stream<Order> all = jdbc.sql(OF_TENANT).param(tenant).query(Order.class).stream()) {
      all.forEach(reader);
    }
  }
}
