package io.sluice.internal.jdbc;

import static net.bytebuddy.matcher.ElementMatchers.isConstructor;
import static net.bytebuddy.matcher.ElementMatchers.isDeclaredBy;
import static net.bytebuddy.matcher.ElementMatchers.isInterface;
import static net.bytebuddy.matcher.ElementMatchers.nameStartsWith;
import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.File;
import java.io.IOException;
import java.sql.Array;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.method.ParameterDescription;
import net.bytebuddy.description.modifier.TypeManifestation;
import net.bytebuddy.description.modifier.Visibility;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.implementation.bytecode.ByteCodeAppender;
import net.bytebuddy.implementation.bytecode.StackManipulation;
import net.bytebuddy.implementation.bytecode.assign.TypeCasting;
import net.bytebuddy.implementation.bytecode.member.MethodInvocation;
import net.bytebuddy.implementation.bytecode.member.MethodReturn;
import net.bytebuddy.implementation.bytecode.member.MethodVariableAccess;
import net.bytebuddy.pool.TypePool;

/**
 * Completes the compiled wrappers in place. The build runs it, and leaves it out of the jar.
 *
 * <p>Each {@code java.sql} method that a wrapper does not implement, default methods too, becomes a
 * call on its {@code delegate()}. The class then becomes concrete, and its {@code create} stub
 * calls its constructor.
 */
public final class DelegationGenerator {
  /** Each comes after its superclass. */
  private static final List<String> WRAPPERS =
      List.of(
          "DirectConnection",
          "LazyConnection",
          "SluiceStatement",
          "SluicePreparedStatement",
          "SluiceCallableStatement",
          "SluiceResultSet",
          "StreamingResultSet",
          "SluiceMetaData",
          "DeferredStatement",
          "DeferredArray");

  private final File classes;
  private final ClassFileLocator locator;

  private DelegationGenerator(File classes) {
    this.classes = classes;
    this.locator =
        new ClassFileLocator.Compound(
            new ClassFileLocator.ForFolder(classes),
            ClassFileLocator.ForClassLoader.of(DelegationGenerator.class.getClassLoader()));
  }

  /** Takes the folder of compiled classes. */
  public static void main(String[] arguments) throws IOException {
    DelegationGenerator generator = new DelegationGenerator(new File(arguments[0]));
    for (String name : WRAPPERS) {
      generator.complete(DelegationGenerator.class.getPackageName() + "." + name);
    }
  }

  private void complete(String name) throws IOException {
    TypeDescription stub = describe(name);
    if (!stub.isAbstract()) {
      return;
    }
    save(
        redefine(stub)
            .modifiers(Visibility.PUBLIC, TypeManifestation.PLAIN)
            .method(isDeclaredBy(isInterface().and(nameStartsWith("java.sql."))))
            .intercept(
                new Implementation.Simple(
                    (ByteCodeAppender)
                        (code, context, method) ->
                            new ByteCodeAppender.Simple(delegation(stub, method))
                                .apply(code, context, method))));
    // A second pass, since Byte Buddy calls no constructor of a class that it read as abstract.
    TypeDescription concrete = describe(name);
    save(
        redefine(concrete)
            .invokable(named("create").and(isDeclaredBy(concrete)))
            .intercept(
                MethodCall.construct(
                        concrete.getDeclaredMethods().filter(isConstructor()).getOnly())
                    .withAllArguments()));
  }

  private static StackManipulation delegation(TypeDescription wrapper, MethodDescription method) {
    TypeDescription returned = method.getReturnType().asErasure();
    boolean mayBeRows = returned.represents(ResultSet.class) || returned.represents(Object.class);
    List<StackManipulation> code = new ArrayList<>();
    if (mayBeRows) {
      code.add(MethodVariableAccess.loadThis());
    }
    code.add(MethodVariableAccess.loadThis());
    code.add(call(wrapper, "delegate"));
    for (ParameterDescription parameter : method.getParameters()) {
      TypeDescription type = parameter.getType().asErasure();
      if (type.represents(Array.class) || type.represents(Object.class)) {
        code.add(MethodVariableAccess.loadThis());
        code.add(MethodVariableAccess.load(parameter));
        code.add(call(wrapper, "inward"));
        code.add(TypeCasting.to(type));
      } else {
        code.add(MethodVariableAccess.load(parameter));
      }
    }
    code.add(MethodInvocation.invoke(method.asDefined()));
    if (mayBeRows) {
      code.add(call(wrapper, "outward"));
      code.add(TypeCasting.to(returned));
    }
    code.add(MethodReturn.of(returned));
    return new StackManipulation.Compound(code);
  }

  private static StackManipulation call(TypeDescription type, String name) {
    for (MethodDescription.InDefinedShape method : type.getDeclaredMethods().filter(named(name))) {
      if (!method.isBridge()) {
        return MethodInvocation.invoke(method);
      }
    }
    TypeDescription.Generic parent = type.getSuperClass();
    if (parent == null) {
      throw new IllegalStateException("A wrapper has no method " + name);
    }
    return call(parent.asErasure(), name);
  }

  private TypeDescription describe(String name) {
    return TypePool.Default.of(locator).describe(name).resolve();
  }

  private DynamicType.Builder<?> redefine(TypeDescription type) {
    return new ByteBuddy().redefine(type, locator);
  }

  private void save(DynamicType.Builder<?> builder) throws IOException {
    try (DynamicType type = builder.make()) {
      type.saveIn(classes);
    }
  }
}
