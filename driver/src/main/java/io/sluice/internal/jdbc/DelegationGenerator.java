package io.sluice.internal.jdbc;

import static java.util.Objects.requireNonNull;
import static net.bytebuddy.matcher.ElementMatchers.isConstructor;
import static net.bytebuddy.matcher.ElementMatchers.isDeclaredBy;
import static net.bytebuddy.matcher.ElementMatchers.isEquals;
import static net.bytebuddy.matcher.ElementMatchers.isFinal;
import static net.bytebuddy.matcher.ElementMatchers.isHashCode;
import static net.bytebuddy.matcher.ElementMatchers.isInterface;
import static net.bytebuddy.matcher.ElementMatchers.isToString;
import static net.bytebuddy.matcher.ElementMatchers.nameStartsWith;
import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.SQLXML;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.method.ParameterDescription;
import net.bytebuddy.description.modifier.TypeManifestation;
import net.bytebuddy.description.modifier.Visibility;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.implementation.EqualsMethod;
import net.bytebuddy.implementation.HashCodeMethod;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.implementation.ToStringMethod;
import net.bytebuddy.implementation.bytecode.ByteCodeAppender;
import net.bytebuddy.implementation.bytecode.StackManipulation;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import net.bytebuddy.implementation.bytecode.assign.TypeCasting;
import net.bytebuddy.implementation.bytecode.collection.ArrayFactory;
import net.bytebuddy.implementation.bytecode.constant.TextConstant;
import net.bytebuddy.implementation.bytecode.member.MethodInvocation;
import net.bytebuddy.implementation.bytecode.member.MethodReturn;
import net.bytebuddy.implementation.bytecode.member.MethodVariableAccess;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.pool.TypePool;
import org.jspecify.annotations.Nullable;

/**
 * Completes the compiled wrappers in place. The build runs it, and leaves it out of the jar.
 *
 * <p>Each {@code java.sql} method that a wrapper does not implement, default methods too, becomes a
 * call on its {@code delegate()}, with {@code inward} on its arguments and {@code outward} on its
 * result where those may belong to a connection. If the wrapper has a method {@code changed}, each
 * setter calls that once it has succeeded, unless its {@code records()} is false. The class then
 * becomes concrete, and its {@code create} stub calls its constructor.
 */
public final class DelegationGenerator {
  /** Each comes after its superclass. */
  private static final List<String> WRAPPERS =
      List.of(
          "SluiceConnection",
          "SluiceStatement",
          "SluicePreparedStatement",
          "SluiceCallableStatement",
          "SluiceResultSet",
          "StreamingResultSet",
          "SluiceMetaData",
          "SluiceParameterMetaData");

  /** The types of result that may belong to the connection that gave them. */
  private static final List<Class<?>> OUTWARD =
      List.of(
          Object.class,
          ResultSet.class,
          Array.class,
          Blob.class,
          Clob.class,
          NClob.class,
          SQLXML.class,
          Struct.class,
          Ref.class,
          InputStream.class,
          Reader.class);

  /** The types of argument that may belong to an earlier connection, or be slow to read. */
  private static final List<Class<?>> INWARD =
      List.of(Object.class, Array.class, InputStream.class, Reader.class);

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
    Path root = Path.of(arguments[0]);
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        String name = root.relativize(file).toString().replace(File.separatorChar, '.');
        generator.writeOutRecordMethods(name.substring(0, name.lastIndexOf('.')));
      }
    }
  }

  /**
   * The compiler leaves a record's {@code equals}, {@code hashCode} and {@code toString} to be
   * linked at run time. That is slow, and on Java 17 it pins the record's class loader
   * (JDK-8078641).
   */
  private void writeOutRecordMethods(String name) throws IOException {
    TypeDescription type = describe(name);
    if (type.isRecord()) {
      // Those that the compiler adds are final.
      save(
          redefine(type)
              .method(isEquals().and(isFinal()))
              .intercept(EqualsMethod.isolated())
              .method(isHashCode().and(isFinal()))
              .intercept(HashCodeMethod.usingDefaultOffset())
              .method(isToString().and(isFinal()))
              .intercept(
                  ToStringMethod.prefixedBySimpleClassName().withTokens("[", "]", ", ", "=")));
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
    boolean outward = OUTWARD.stream().anyMatch(returned::represents);
    List<StackManipulation> code = new ArrayList<>();
    if (outward) {
      code.add(MethodVariableAccess.loadThis());
    }
    code.add(MethodVariableAccess.loadThis());
    code.add(call(wrapper, "delegate"));
    for (ParameterDescription parameter : method.getParameters()) {
      TypeDescription type = parameter.getType().asErasure();
      if (INWARD.stream().anyMatch(type::represents)) {
        code.add(MethodVariableAccess.loadThis());
        code.add(MethodVariableAccess.load(parameter));
        code.add(call(wrapper, "inward"));
        code.add(TypeCasting.to(type));
      } else {
        code.add(MethodVariableAccess.load(parameter));
      }
    }
    code.add(MethodInvocation.invoke(method.asDefined()));
    if (outward) {
      code.add(call(wrapper, "outward"));
      code.add(TypeCasting.to(returned));
    }
    if (returned.represents(void.class) && find(wrapper, "changed") != null) {
      if (find(wrapper, "records") != null) { // Or each parameter would be boxed for nothing.
        code.add(MethodVariableAccess.loadThis());
        code.add(call(wrapper, "records"));
        code.add(returnIfFalse());
      }
      code.add(MethodVariableAccess.loadThis());
      code.add(signature(method));
      code.add(boxedArguments(method));
      code.add(call(wrapper, "changed"));
    }
    code.add(MethodReturn.of(returned));
    return new StackManipulation.Compound(code);
  }

  private static StackManipulation returnIfFalse() {
    return new StackManipulation.Simple(
        (code, context) -> {
          Label goOn = new Label();
          code.visitJumpInsn(Opcodes.IFNE, goOn);
          code.visitInsn(Opcodes.RETURN);
          code.visitLabel(goOn);
          code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
          return new StackManipulation.Size(-1, 0);
        });
  }

  /** As {@code RecordedCall.signature}. */
  private static StackManipulation signature(MethodDescription method) {
    return new TextConstant(
        method.getParameters().asTypeList().asErasures().stream()
            .map(TypeDescription::getSimpleName)
            .collect(Collectors.joining(",", method.getName() + "(", ")")));
  }

  private static StackManipulation boxedArguments(MethodDescription method) {
    TypeDescription.Generic object = TypeDescription.ForLoadedType.of(Object.class).asGenericType();
    List<StackManipulation> values = new ArrayList<>();
    for (ParameterDescription parameter : method.getParameters()) {
      values.add(
          new StackManipulation.Compound(
              MethodVariableAccess.load(parameter),
              Assigner.DEFAULT.assign(parameter.getType(), object, Assigner.Typing.STATIC)));
    }
    return ArrayFactory.forType(object).withValues(values);
  }

  private static StackManipulation call(TypeDescription type, String name) {
    return MethodInvocation.invoke(requireNonNull(find(type, name), name));
  }

  private static MethodDescription.@Nullable InDefinedShape find(
      TypeDescription type, String name) {
    for (MethodDescription.InDefinedShape method : type.getDeclaredMethods().filter(named(name))) {
      if (!method.isBridge()) {
        return method;
      }
    }
    TypeDescription.Generic parent = type.getSuperClass();
    return parent == null ? null : find(parent.asErasure(), name);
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
