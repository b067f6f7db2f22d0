package io.sluice.servicebench.app;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Profile;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/**
 * The split by hand: 2 connections for code that is marked {@link SmallPool}, and 8 for the rest.
 */
@Configuration
@Profile("two-pools")
class TwoPools {
  private static final ThreadLocal<Boolean> SMALL = ThreadLocal.withInitial(() -> false);

  private final String url;

  TwoPools(@Value("${spring.datasource.url}") String url) {
    this.url = url;
  }

  @Bean
  HikariDataSource mainPool() {
    return pool(8);
  }

  @Bean
  HikariDataSource smallPool() {
    HikariDataSource pool = pool(2);
    pool.setConnectionTimeout(Duration.ofMinutes(5).toMillis());
    return pool;
  }

  @Bean
  @Primary
  DataSource dataSource() {
    var router =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return SMALL.get();
          }
        };
    router.setTargetDataSources(Map.of(false, mainPool(), true, smallPool()));
    return router;
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Advisor smallPoolAdvisor() {
    MethodInterceptor route =
        call -> {
          boolean outer = SMALL.get();
          SMALL.set(true);
          try {
            return call.proceed();
          } finally {
            SMALL.set(outer);
          }
        };
    var advisor =
        new DefaultPointcutAdvisor(new AnnotationMatchingPointcut(SmallPool.class), route);
    advisor.setOrder(Ordered.HIGHEST_PRECEDENCE); // Before the transaction, which borrows.
    return advisor;
  }

  private HikariDataSource pool(int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    return pool;
  }
}
