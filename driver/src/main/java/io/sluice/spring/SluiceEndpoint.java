package io.sluice.spring;

import io.sluice.internal.admin.Admin;
import io.sluice.internal.admin.Table;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/**
 * The Actuator endpoint. It is read-only by default, so that an application which exposes every
 * endpoint does not gain a way to cancel statements by adding a dependency.
 */
@Endpoint(id = "sluice", defaultAccess = Access.READ_ONLY)
final class SluiceEndpoint {
  @ReadOperation
  public Map<String, Object> status() {
    return Map.of(
        "queues",
        rows(Admin::queues),
        "activity",
        rows(Admin::activity),
        "connections",
        rows(Admin::connections));
  }

  @DeleteOperation
  public Map<String, Boolean> cancel(@Selector long id) throws SQLException {
    return Map.of("cancelled", Admin.cancelInAnySet(id));
  }

  private static List<Map<String, @Nullable Object>> rows(Function<Admin, Table> view) {
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    for (Engine engine : Engines.all()) {
      for (Map<String, @Nullable Object> row : view.apply(new Admin(engine)).asMaps()) {
        row.put("settings", engine.monitor().name());
        rows.add(row);
      }
    }
    return rows;
  }
}
