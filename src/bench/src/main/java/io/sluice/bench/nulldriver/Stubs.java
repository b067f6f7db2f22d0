package io.sluice.bench.nulldriver;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Makes the generated subclasses. The JIT turns a call of a constant handle into a plain new. */
final class Stubs {
  static final String SUFFIX = "Stub";

  private Stubs() {}

  static MethodHandle constructor(Class<?> type) {
    try {
      return MethodHandles.lookup()
          .findConstructor(
              Class.forName(type.getName() + SUFFIX, false, type.getClassLoader()),
              MethodType.methodType(void.class))
          .asType(MethodType.methodType(Object.class));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("StubGenerator has not run: build with Maven", e);
    }
  }

  static Object create(MethodHandle constructor) {
    try {
      return (Object) constructor.invokeExact();
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
