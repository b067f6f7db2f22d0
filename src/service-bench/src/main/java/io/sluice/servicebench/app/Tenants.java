package io.sluice.servicebench.app;

import io.sluice.api.Workload;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Tells Sluice whose request this is. */
@Component
@Profile({"sluice", "advised"})
class Tenants extends OncePerRequestFilter {
  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    try (var ignored = Workload.current().withTenant(request.getHeader(Api.TENANT)).open()) {
      chain.doFilter(request, response);
    }
  }
}
