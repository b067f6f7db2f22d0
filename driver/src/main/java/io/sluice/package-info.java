/** The two ways in: a JDBC driver, and a data source to put above a pool. */
@NullMarked
package io.sluice;

import org.jspecify.annotations.NullMarked;
