# For the tests that need a data source and little else. Boot passes over the other version's names.
spring:
  main.web-application-type: none
  flyway.enabled: false
  liquibase.enabled: false
  sql.init.mode: never
  data.jpa.repositories.enabled: false
  autoconfigure.exclude:
    - org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration
    - org.springframework.boot.autoconfigure.jooq.JooqAutoConfiguration
    - org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration
    - org.springframework.boot.jooq.autoconfigure.JooqAutoConfiguration
    - org.mybatis.spring.boot.autoconfigure.MybatisAutoConfiguration
