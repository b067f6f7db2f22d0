/** The exceptions that Sluice itself throws, and why. */
@NullMarked
package io.sluice.internal.errors;

import org.jspecify.annotations.NullMarked;
