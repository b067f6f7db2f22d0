package io.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Workload;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.InitDestroyAnnotationBeanPostProcessor;
import org.springframework.boot.sql.init.AbstractScriptDatabaseInitializer;
import org.springframework.boot.sql.init.DatabaseInitializationSettings;
import org.springframework.context.support.GenericApplicationContext;

class MigrationsTest {
  /** Stands for {@code PostConstruct}, which the same processor serves. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Prepare {}

  static class Initializer extends AbstractScriptDatabaseInitializer {
    final List<String> calls = new ArrayList<>();

    Initializer() {
      super(new DatabaseInitializationSettings());
    }

    @Prepare
    @SuppressWarnings("UnusedMethod")
    private void prepare() {
      calls.add("prepared");
    }

    @Override
    public void afterPropertiesSet() {
      calls.add(Workload.current().isManaged() ? "managed" : "unmanaged");
    }

    @Override
    protected void runScripts(Scripts scripts) {}
  }

  static class Failing extends Initializer {
    @Override
    public void afterPropertiesSet() {
      throw new IllegalStateException("bad script");
    }
  }

  @Test
  void aMigratorIsInitializedOnceInOrderUnmanagedAndWithoutAProxy() {
    try (var context = lazily(Initializer.class)) {
      Initializer bean = context.getBean(Initializer.class);
      assertThat(bean).isExactlyInstanceOf(Initializer.class);
      assertThat(bean.calls).containsExactly("prepared", "unmanaged");
      assertThat(Workload.current().isManaged()).isTrue();
    }
  }

  @Test
  void aMigrationThatFailsLeavesItsThreadManaged() {
    try (var context = lazily(Failing.class)) {
      assertThatThrownBy(() -> context.getBean(Failing.class)).hasRootCauseMessage("bad script");
      assertThat(Workload.current().isManaged()).isTrue();
    }
  }

  private static GenericApplicationContext lazily(Class<?> migrator) {
    var annotations = new InitDestroyAnnotationBeanPostProcessor();
    annotations.setInitAnnotationType(Prepare.class);
    var context = new GenericApplicationContext();
    context.registerBean(Migrations.class);
    context.registerBean(InitDestroyAnnotationBeanPostProcessor.class, () -> annotations);
    context.registerBean(migrator, definition -> definition.setLazyInit(true));
    context.refresh();
    return context;
  }
}
