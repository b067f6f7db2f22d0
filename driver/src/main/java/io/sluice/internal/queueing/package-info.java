/**
 * From a request to a permit: planning, waiting, deadlines and deadlock avoidance. It sees no
 * connection.
 */
@NullMarked
package io.sluice.internal.queueing;

import org.jspecify.annotations.NullMarked;
