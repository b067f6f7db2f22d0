/** The service that is measured. All contestants run this code, and differ in their data source. */
@NullMarked
package io.sluice.servicebench.app;

import org.jspecify.annotations.NullMarked;
