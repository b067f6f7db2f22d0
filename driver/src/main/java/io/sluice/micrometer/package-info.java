/** Sluice's meters for Micrometer, which the application must bring. */
@NullMarked
package io.sluice.micrometer;

import org.jspecify.annotations.NullMarked;
