package io.sluice.testing;

/** The ways into Sluice. */
public enum Way {
  URL,
  DATA_SOURCE
}
