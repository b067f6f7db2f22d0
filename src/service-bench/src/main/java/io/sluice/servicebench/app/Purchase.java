package io.sluice.servicebench.app;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;

/** An order, whose items are loaded when they are first read. */
@Entity
@SuppressWarnings("UnusedVariable") // Queries read the fields.
class Purchase {
  @Id private int id;
  private int tenant;
  private int week;
  private int cents;
  private String note = "";
  private int reminders;
  @ElementCollection private List<String> items = new ArrayList<>();

  List<String> items() {
    return items;
  }

  void remind() {
    reminders++;
  }
}
