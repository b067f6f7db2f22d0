package io.sluice.servicebench.app;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A tenant's login. */
@Entity
class Account {
  @Id private int tenant;
  private String name = "";

  String name() {
    return name;
  }
}
