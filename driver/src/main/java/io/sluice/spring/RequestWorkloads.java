package io.sluice.spring;

import io.sluice.api.Workload;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Gives each request of Spring MVC its route as a tag, and its tenant, and carries its workload to
 * the thread of a {@code StreamingResponseBody} or a {@code Callable}.
 */
final class RequestWorkloads implements WebMvcConfigurer {
  private static final String SCOPES = RequestWorkloads.class.getName() + ".scopes";
  private static final String CARRIED = RequestWorkloads.class.getName() + ".carried";

  private final WorkloadDefaults defaults;

  RequestWorkloads(WorkloadDefaults defaults) {
    this.defaults = defaults;
  }

  /** The tag covers the application's interceptors, and the tenant may come from one of them. */
  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(new Scoped(this::tagged)).order(Ordered.HIGHEST_PRECEDENCE);
    registry
        .addInterceptor(new Scoped(request -> defaults.withTenant(Workload.current())))
        .order(Ordered.LOWEST_PRECEDENCE);
  }

  @Override
  public void configureAsyncSupport(AsyncSupportConfigurer configurer) {
    configurer.registerCallableInterceptors(new Carrier());
  }

  /** A client can make up methods, and so must not be able to make up tags with them. */
  private Workload tagged(HttpServletRequest request) {
    Object pattern = request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
    RequestMethod method = RequestMethod.resolve(request.getMethod());
    return pattern == null
        ? Workload.current()
        : defaults.withTag(Workload.current(), (method == null ? "OTHER" : method) + " " + pattern);
  }

  /** A forward or an error page is handled within the request, so the scopes are a stack. */
  private record Scoped(Function<HttpServletRequest, Workload> workload)
      implements AsyncHandlerInterceptor {
    private record Open(Workload.Scope scope, @Nullable Object outer) {}

    @Override
    public boolean preHandle(
        HttpServletRequest request, HttpServletResponse response, Object handler) {
      Object outer = request.getAttribute(SCOPES);
      request.setAttribute(SCOPES, new Open(workload.apply(request).open(), outer));
      return true;
    }

    @Override
    public void afterConcurrentHandlingStarted(
        HttpServletRequest request, HttpServletResponse response, Object handler) {
      afterCompletion(request, response, handler, null);
    }

    @Override
    public void afterCompletion(
        HttpServletRequest request,
        HttpServletResponse response,
        Object handler,
        @Nullable Exception failure) {
      if (request.getAttribute(SCOPES) instanceof Open open) {
        request.setAttribute(SCOPES, open.outer);
        open.scope.close();
      }
    }
  }

  /** The scope is not kept in the request, which a timeout may have ended before the task does. */
  private static final class Carrier implements CallableProcessingInterceptor {
    private static final ThreadLocal<Workload.Scope> OPEN = new ThreadLocal<>();

    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
      request.setAttribute(CARRIED, Workload.current(), RequestAttributes.SCOPE_REQUEST);
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
      if (request.getAttribute(CARRIED, RequestAttributes.SCOPE_REQUEST) instanceof Workload own) {
        OPEN.set(own.open());
      }
    }

    @Override
    public <T> void postProcess(
        NativeWebRequest request, Callable<T> task, @Nullable Object result) {
      Workload.Scope scope = OPEN.get();
      OPEN.remove();
      if (scope != null) {
        scope.close();
      }
    }
  }
}
