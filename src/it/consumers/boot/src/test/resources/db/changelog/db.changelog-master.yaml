databaseChangeLog:
  - changeSet:
      id: 1
      author: example
      changes:
        - sql: create table if not exists guarded (writer varchar(20))
        - sql: insert into guarded values ('liquibase')
