package io.sluice.pools;

import io.sluice.SluiceDataSource;
import io.sluice.internal.admission.Limit;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.io.IOException;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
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

  /** Empty unless the engine is looking after a wrapped pool. */
  List<Limit> poolLimits() {
    return rig.engine().limits().stream()
        .filter(limit -> limit.reach() == Limit.Reach.PHYSICAL)
        .toList();
  }

  @Override
  public void close() throws IOException, SQLException {
    try (rig) {
      SluiceDataSource.wrap(source).close();
    }
  }
}
