package io.sluice.internal.config;

/** Whether limits bind, are only counted, or are ignored. */
public enum Mode {
  ENFORCE,
  OBSERVE,
  OFF
}
