package io.sluice.bench.nulldriver;

import java.io.File;
import java.io.IOException;
import java.util.List;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.dynamic.scaffold.subclass.ConstructorStrategy;
import net.bytebuddy.implementation.StubMethod;
import net.bytebuddy.matcher.ElementMatchers;

/** Run by the build: gives each abstract class a subclass whose other methods do nothing. */
public final class StubGenerator {
  private StubGenerator() {}

  /** The one argument is the folder of classes. */
  public static void main(String[] args) throws IOException {
    for (Class<?> type :
        List.of(NullConnection.class, NullMetaData.class, NullStatement.class, NullRows.class)) {
      new ByteBuddy(ClassFileVersion.JAVA_V17)
          .subclass(type, ConstructorStrategy.Default.IMITATE_SUPER_CLASS_OPENING)
          .name(type.getName() + Stubs.SUFFIX)
          .method(ElementMatchers.isAbstract())
          .intercept(StubMethod.INSTANCE)
          .make()
          .saveIn(new File(args[0]));
    }
  }
}
