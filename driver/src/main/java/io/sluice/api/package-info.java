/** What an application calls: workloads, refusals and statistics. */
@NullMarked
package io.sluice.api;

import org.jspecify.annotations.NullMarked;
