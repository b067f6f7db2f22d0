package io.sluice.bench;

import com.p6spy.engine.spy.P6DataSource;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.sluice.SluiceDataSource;
import java.nio.file.Path;
import java.util.Locale;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;

/** What stands between the application and the driver or pool. */
public enum Layer {
  RAW,
  SLUICE,
  /** With logging off: see spy.properties. */
  P6SPY,
  /** In its default set-up, which has no listener and does not wrap result sets. */
  DATASOURCE_PROXY,
  /** datasource-proxy, taking a permit of a default Resilience4j bulkhead for each statement. */
  BULKHEAD;

  DataSource over(DataSource source, Path settings) {
    return switch (this) {
      case RAW -> source;
      case SLUICE -> SluiceDataSource.wrap(source, settings);
      case P6SPY -> new P6DataSource(source);
      case DATASOURCE_PROXY -> ProxyDataSourceBuilder.create(source).build();
      case BULKHEAD -> {
        Bulkhead bulkhead = Bulkhead.ofDefaults("bench");
        yield ProxyDataSourceBuilder.create(source)
            .beforeQuery((execution, queries) -> bulkhead.acquirePermission())
            .afterQuery((execution, queries) -> bulkhead.onComplete())
            .build();
      }
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
