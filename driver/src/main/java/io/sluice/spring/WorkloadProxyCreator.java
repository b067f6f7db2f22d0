package io.sluice.spring;

import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.autoproxy.AbstractAdvisorAutoProxyCreator;
import org.springframework.beans.factory.HierarchicalBeanFactory;
import org.springframework.core.env.Environment;

/**
 * Applies {@link WorkloadAdvisor} in an application that lacks Spring's own auto-proxy creator.
 * That one would apply the application's advisors too, some of them for a second time.
 */
@SuppressWarnings("serial")
final class WorkloadProxyCreator extends AbstractAdvisorAutoProxyCreator {
  WorkloadProxyCreator(Environment environment) {
    // As Spring's own is, so that Async's advice goes outside and the scope opens on its thread.
    setOrder(HIGHEST_PRECEDENCE);
    setProxyTargetClass(
        environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
  }

  /** Asked this late, since any factory post-processor may register Spring's creator. */
  @Override
  protected boolean isEligibleAdvisorBean(String name) {
    return name.equals(WorkloadAdvisor.class.getName())
        && getBeanFactory() instanceof HierarchicalBeanFactory beans
        && !beans.containsLocalBean(AopConfigUtils.AUTO_PROXY_CREATOR_BEAN_NAME);
  }
}
