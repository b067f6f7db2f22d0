package io.sluice.pools;

import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.io.IOException;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.params.provider.Arguments;

/** A pool with Sluice above or below it, or both. Its rig shares the queues, and not the pool. */
final class Pooled implements AutoCloseable {
  enum Place {
    URL,
    WRAPPER,
    BOTH
  }

  final Rig rig;
  final DataSource pool;
  final DataSource source;
  private final List<Borrower> borrowers = new ArrayList<>();

  interface Maker {
    DataSource make(String url) throws SQLException;
  }

  Pooled(Server server, Brand brand, Place place, int size, String... settings)
      throws IOException, SQLException {
    this(server, url -> brand.create(url, size), place, settings);
  }

  Pooled(Server server, Maker maker, Place place, String... settings)
      throws IOException, SQLException {
    rig = new Rig(server, Way.URL, settings);
    String url = place == Place.WRAPPER ? rig.database.url() : rig.database.sluiceUrl(rig.settings);
    pool = maker.make(url);
    source =
        switch (place) {
          case URL -> pool;
          case WRAPPER -> SluiceDataSource.wrap(pool, rig.settings);
          case BOTH -> SluiceDataSource.wrap(pool);
        };
  }

  static Stream<Arguments> cases(Place... places) {
    return Stream.of(Brand.values())
        .flatMap(brand -> Stream.of(places).map(place -> Arguments.of(brand, place)));
  }

  Connection connect() throws SQLException {
    return source.getConnection();
  }

  String query(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return Rig.query(connection, sql);
    }
  }

  /** Starts a checkout on a thread of its own, which is closed with this pool at the latest. */
  Borrower borrow(Workload workload) {
    Borrower borrower = new Borrower(this, workload);
    borrowers.add(borrower);
    return borrower;
  }

  Borrower borrow() {
    return borrow(Workload.current());
  }

  /** Runs Sluice's own SQL with no connection. */
  List<Map<String, Object>> admin(String sql) throws SQLException {
    return Sluice.execute(rig.engine().monitor().name(), sql);
  }

  /** What is counted against a queue's {@code max_connections}. */
  long connections(String queue) {
    return rig.engine().router().queue(queue).limits().connections.used();
  }

  /** Empty unless the engine is looking after a wrapped pool. */
  List<Limit> poolLimits() {
    return rig.engine().limits().stream()
        .filter(limit -> limit.reach() == Limit.Reach.PHYSICAL)
        .toList();
  }

  @Override
  public void close() throws IOException, SQLException {
    try (rig) {
      rig.openGates();
      borrowers.forEach(Borrower::close);
      borrowers.forEach(Borrower::closeAndWait);
      SluiceDataSource.wrap(source).close();
    }
  }
}
