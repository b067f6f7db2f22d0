sluice:
  queue:
    reports:
      active_statements: 1
      queue_timeout: 2m
  rule:
    totals:
      sql_like: "%group by%"
      queue: reports
---
sluice:
  superusers: [someone, sluice]
  queue:
    batch:
      active-statements: 2
  rule:
    frozen: {tag: frozen, kind: update, reject: "Prices are frozen, see #12"}
    guarded: {table: guarded, kind: insert, reject: Only a migration may add to this table}
spring:
  main.banner-mode: off
  jpa.open-in-view: true
  flyway:
    locations: classpath:db/common,classpath:db/migration/{vendor}
    # Liquibase may have run first.
    baseline-on-migrate: true
    baseline-version: 0
  sql.init.mode: always
server:
  address: 127.0.0.1
  port: 0
management:
  endpoint.health.show-components: always
  endpoints.web.exposure.include: health,metrics,sluice
