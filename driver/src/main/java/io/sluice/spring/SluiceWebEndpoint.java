package io.sluice.spring;

import io.sluice.internal.admin.Admin;
import io.sluice.internal.admin.EngineChoice;
import io.sluice.internal.console.ConsolePage;
import io.sluice.internal.engine.Engine;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;

/** What the endpoint has only over HTTP: the console, and Sluice's own SQL. */
@EndpointWebExtension(endpoint = SluiceEndpoint.class)
final class SluiceWebEndpoint {
  private static final String CONSOLE = "console";

  /** The page with its headers, in a form that only some web stacks let an operation return. */
  interface PageWithHeaders {
    Object response();
  }

  private final boolean takesSql;
  private final PageWithHeaders page;

  SluiceWebEndpoint(boolean takesSql, PageWithHeaders page) {
    this.takesSql = takesSql;
    this.page = page;
  }

  @ReadOperation(produces = "text/html;charset=UTF-8")
  public Object page(@Selector String name) {
    return name.equals(CONSOLE) ? page.response() : notFound();
  }

  @ReadOperation
  public WebEndpointResponse<Object> data(@Selector String name, @Selector String last) {
    if (!name.equals(CONSOLE)) {
      return notFound();
    }
    try {
      List<Map<String, Object>> sets = new ArrayList<>();
      for (Engine engine : EngineChoice.all(null)) {
        sets.add(new Admin(engine).console(last));
      }
      return new WebEndpointResponse<>(ConsolePage.data(sets, takesSql));
    } catch (SQLException e) {
      return failure(400, String.valueOf(e.getMessage()));
    }
  }

  /** Actuator lets it consume only JSON, which a form on another site cannot send. */
  @WriteOperation
  public WebEndpointResponse<Object> execute(
      String sql,
      @org.springframework.lang.Nullable String parameter,
      @org.springframework.lang.Nullable String settings) {
    if (!takesSql) {
      return failure(
          403, "SQL is off. It needs sluice.actuator.sql set to on, and Spring MVC or WebFlux");
    }
    try {
      Engine engine = EngineChoice.only(settings, "Name one in the field settings");
      return new WebEndpointResponse<>(
          Map.of("results", new Admin(engine).executeRemotely(sql, parameter)));
    } catch (SQLException e) {
      return failure(400, String.valueOf(e.getMessage()));
    }
  }

  private static WebEndpointResponse<Object> notFound() {
    return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
  }

  private static WebEndpointResponse<Object> failure(int status, String message) {
    return new WebEndpointResponse<>(ConsolePage.error(message), status);
  }
}
