/** Sluice in Spring Boot 3.5 and 4, which finds these classes by itself. */
@NullMarked
package io.sluice.spring;

import org.jspecify.annotations.NullMarked;
