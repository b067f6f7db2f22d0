package io.sluice.servers;

/** Something that tests can get a database from. */
public sealed interface Product permits Server, OtherProduct {
  /**
   * Makes an empty database. If a program that it needs is not installed, the test is skipped, or
   * fails where the environment has {@code CI=true}.
   */
  TestDatabase newDatabase();
}
