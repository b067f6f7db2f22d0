/** Finds from run times how many slow statements a database can take. */
@NullMarked
package io.sluice.internal.autopilot;

import org.jspecify.annotations.NullMarked;
