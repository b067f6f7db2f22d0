package com.example.app;

import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

public interface Items extends JpaRepository<Item, Integer> {
  String REPORT = "select count(i) from Item i where cast(function('gate', i.id) as Integer) > 0";

  @Query(REPORT)
  long report();
}
