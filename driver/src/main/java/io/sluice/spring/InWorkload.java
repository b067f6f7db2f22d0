package io.sluice.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method, or all of its methods, in a {@link io.sluice.api.Workload}. What is left
 * out here, such as the tenant, comes from the caller's workload. A method's annotation replaces
 * that of its class.
 *
 * <p>The scope encloses the method's transaction, and so the flush at its commit. As with {@code
 * Transactional}, a call from within the same bean is not intercepted.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface InWorkload {
  /** The queue, whatever the roles and rules say. The application does not start without it. */
  String queue() default "";

  /** The priority, 0 to 39, of statements that carry no hint. */
  int priority() default WorkloadAdvisor.NO_PRIORITY;

  /** A label, for a rule's {@code tag} condition and for operators. */
  String tag() default "";
}
