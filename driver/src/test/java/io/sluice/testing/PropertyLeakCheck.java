package io.sluice.testing;

import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/** Runs the {@link LeakCheck} after every jqwik property, which JUnit's extensions do not see. */
public final class PropertyLeakCheck implements AroundPropertyHook {
  @Override
  public PropagationMode propagateTo() {
    return PropagationMode.ALL_DESCENDANTS;
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    PropertyExecutionResult result = property.execute();
    try {
      LeakCheck.run();
      return result;
    } catch (AssertionError leak) {
      return result.throwable().isPresent() ? result : result.mapToFailed(leak);
    }
  }
}
