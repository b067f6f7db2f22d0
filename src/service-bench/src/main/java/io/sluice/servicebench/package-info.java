/** Lookups over HTTP beside floods that hold connections, under each way of sharing ten. */
@NullMarked
package io.sluice.servicebench;

import org.jspecify.annotations.NullMarked;
