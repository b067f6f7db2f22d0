package io.sluice.servicebench.app;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Under {@link TwoPools}, the methods of this class borrow from the pool of 2. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface SmallPool {}
