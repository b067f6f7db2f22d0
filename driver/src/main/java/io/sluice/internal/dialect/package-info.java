/** All that differs between databases, one class each. */
@NullMarked
package io.sluice.internal.dialect;

import org.jspecify.annotations.NullMarked;
