package io.sluice.servicebench.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.servicebench.app.Purchases.Line;
import io.sluice.spring.InWorkload;
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.springframework.data.domain.Limit;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Three ways to write a tenant's purchases as CSV. Each holds its connection until it is read. */
@Service
@SmallPool
@InWorkload(queue = "bulk")
@Transactional(readOnly = true)
class Exports {
  private static final Limit PAGE = Limit.of(500);
  private static final String COPY =
      "copy (select id, cents, note from purchase where tenant = %d) to stdout (format csv)";

  private final Purchases purchases;
  private final EntityManager entities;
  private final Meter meter;

  Exports(Purchases purchases, EntityManager entities, Meter meter) {
    this.purchases = purchases;
    this.entities = entities;
    this.meter = meter;
  }

  void byCursor(int tenant, OutputStream out) throws IOException {
    try (Stream<Line> lines = purchases.lines(tenant)) {
      for (var each = lines.iterator(); each.hasNext(); ) {
        write(each.next(), out);
      }
    }
  }

  void byKeyset(int tenant, OutputStream out) throws IOException {
    List<Line> page = purchases.linesAfter(tenant, 0, PAGE);
    while (!page.isEmpty()) {
      for (Line line : page) {
        write(line, out);
      }
      page = purchases.linesAfter(tenant, page.get(page.size() - 1).id(), PAGE);
    }
  }

  void byCopy(int tenant, OutputStream out) {
    entities.runWithConnection(
        (Connection connection) -> {
          CopyOut copy =
              connection.unwrap(PGConnection.class).getCopyAPI().copyOut(COPY.formatted(tenant));
          for (byte[] row; (row = copy.readFromCopy()) != null; ) {
            out.write(row);
            meter.count();
          }
        });
  }

  private void write(Line line, OutputStream out) throws IOException {
    out.write((line.id() + "," + line.cents() + "," + line.note() + "\n").getBytes(UTF_8));
    meter.count();
  }
}
