package com.example.callers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.Workload;
import io.sluice.spring.InWorkload;
import io.sluice.spring.TenantResolver;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.springframework.batch.core.job.SimpleJob;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** An application whose requests and tasks say which workload they ran in. */
@EnableScheduling
@EnableAutoConfiguration
@Import({Callers.Routes.class, Callers.Nightly.class})
public class Callers {
  public static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "system");
  public static final CompletableFuture<String> SCHEDULED = new CompletableFuture<>();
  public static final CompletableFuture<String> JOB = new CompletableFuture<>();

  public static String workload() {
    Workload current = Workload.current();
    return current.tag() + "|" + current.tenant() + "|" + current.queue();
  }

  @Bean
  TenantResolver tenants(ObjectProvider<Routes> routes) {
    return () -> {
      if ("looked-up".equals(TENANT.get())) {
        return routes.getObject().lookUpTenant();
      }
      if ("broken".equals(TENANT.get())) {
        throw new IllegalStateException("No such tenant");
      }
      return TENANT.get();
    };
  }

  @Bean
  Filter login() {
    return (request, response, chain) -> {
      TENANT.set(request.getParameter("tenant"));
      String tag = request.getParameter("tag");
      try (var ignored =
          (tag == null ? Workload.current() : Workload.current().withTag(tag)).open()) {
        chain.doFilter(request, response);
      } finally {
        TENANT.remove();
      }
    };
  }

  /** With one of the application's, Boot builds none, and so decorates none for Spring MVC. */
  @Bean
  Executor ownExecutor() {
    return Runnable::run;
  }

  @Bean
  SimpleJob importOrders(JobRepository repository, PlatformTransactionManager transactions) {
    SimpleJob job = new SimpleJob("importOrders");
    job.setJobRepository(repository);
    job.addStep(
        new StepBuilder("only", repository)
            .tasklet(
                (contribution, context) -> {
                  JOB.complete(workload());
                  return null;
                },
                transactions)
            .build());
    return job;
  }

  /** No proxy could be made of it. */
  static final class Nightly {
    @Scheduled(fixedDelay = 3_600_000)
    @SuppressWarnings("UnusedMethod")
    private void tidy() {
      SCHEDULED.complete(workload());
    }
  }

  @RestController
  public static class Routes {
    private final JdbcTemplate jdbc;

    Routes(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @GetMapping("/orders/{id}")
    public String order() {
      jdbc.execute("select count(*) from information_schema.tables");
      return workload();
    }

    @InWorkload(tag = "login")
    public String lookUpTenant() {
      return "found";
    }

    @GetMapping("/late")
    public void late() {
      try (var ignored = Workload.current().withTimeout(Duration.ZERO).open()) {
        order();
      }
    }

    @GetMapping("/rows")
    public void rows(@RequestParam("bytes") int bytes, HttpServletResponse response)
        throws IOException {
      response.getOutputStream().write("x".repeat(bytes).getBytes(UTF_8));
      order();
    }

    @GetMapping("/stream")
    public StreamingResponseBody stream() {
      return out -> out.write(workload().getBytes(UTF_8));
    }

    @GetMapping("/export")
    @InWorkload(queue = "reports")
    public ResponseEntity<StreamingResponseBody> export() {
      return ResponseEntity.status(201).header("Export", "1").body(stream());
    }
  }
}
