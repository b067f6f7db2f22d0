package io.sluice.shop;

import io.sluice.api.Workload;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Counts a request's statements as its tenant's. A real service would take that from the login. */
@Component
class Tenants extends OncePerRequestFilter {
  static final String HEADER = "Tenant";

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String tenant = request.getHeader(HEADER);
    Workload workload = tenant == null ? Workload.current() : Workload.current().withTenant(tenant);
    try (var ignored = workload.open()) {
      chain.doFilter(request, response);
    }
  }
}
