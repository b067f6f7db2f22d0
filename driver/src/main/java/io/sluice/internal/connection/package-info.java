/** Where real connections come from, and how one is given back to its pool and borrowed again. */
@NullMarked
package io.sluice.internal.connection;

import org.jspecify.annotations.NullMarked;
