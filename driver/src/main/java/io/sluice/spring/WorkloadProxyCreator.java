package io.sluice.spring;

import org.springframework.aop.framework.autoproxy.AbstractAdvisorAutoProxyCreator;
import org.springframework.core.env.Environment;

/**
 * Applies {@link WorkloadAdvisor} in an application that lacks Spring's own auto-proxy creator.
 * That one would apply the application's advisors too, some of them for a second time.
 */
@SuppressWarnings("serial")
final class WorkloadProxyCreator extends AbstractAdvisorAutoProxyCreator {
  WorkloadProxyCreator(Environment environment) {
    setProxyTargetClass(
        environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
  }

  @Override
  protected boolean isEligibleAdvisorBean(String name) {
    return name.equals(WorkloadAdvisor.class.getName());
  }
}
