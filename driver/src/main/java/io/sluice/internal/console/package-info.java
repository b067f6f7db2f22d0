/** The console's page. Actuator and the command line each serve it, with its data. */
@NullMarked
package io.sluice.internal.console;

import org.jspecify.annotations.NullMarked;
