/**
 * The JDBC wrappers. Their source holds behaviour alone: {@code DelegationGenerator} adds each
 * other method of their interfaces at build time. They are public, and name their JDBC interface
 * directly, because frameworks reflect on them.
 */
@NullMarked
package io.sluice.internal.jdbc;

import org.jspecify.annotations.NullMarked;
