/** Turns the settings file and its overlay into immutable, validated settings. */
@NullMarked
package io.sluice.internal.config;

import org.jspecify.annotations.NullMarked;
