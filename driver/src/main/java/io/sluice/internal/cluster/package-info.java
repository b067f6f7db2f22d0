/** Limits and settings that JVMs share through Redis. */
@NullMarked
package io.sluice.internal.cluster;

import org.jspecify.annotations.NullMarked;
