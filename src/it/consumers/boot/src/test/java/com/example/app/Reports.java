package com.example.app;

import static org.jooq.impl.DSL.condition;
import static org.jooq.impl.DSL.table;

import io.sluice.spring.InWorkload;
import org.jooq.DSLContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** One report, written with each framework. */
@Service
@InWorkload(queue = "reports")
@Transactional(readOnly = true)
public class Reports {
  private final Items items;
  private final JdbcTemplate jdbc;
  private final DSLContext jooq;
  private final ItemMapper mapper;

  Reports(Items items, JdbcTemplate jdbc, DSLContext jooq, ItemMapper mapper) {
    this.items = items;
    this.jdbc = jdbc;
    this.jooq = jooq;
    this.mapper = mapper;
  }

  @InWorkload(queue = "reports", priority = 5)
  @Transactional(readOnly = true)
  public long monthlyTotal() {
    return items.report();
  }

  public long withJdbcTemplate() {
    return jdbc.queryForObject("select count(*) from item where gate(id) >= ?", Long.class, 1);
  }

  public long withJooq() {
    return jooq.fetchCount(table("item"), condition("gate(id) >= ?", 1));
  }

  public long withMyBatis() {
    return mapper.report(1);
  }
}
