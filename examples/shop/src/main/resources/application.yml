spring:
  datasource:
    url: jdbc:sluice:h2:mem:shop;LAZY_QUERY_EXECUTION=1
    hikari.connection-timeout: 2000
  jdbc.template.fetch-size: 1000

sluice:
  queue:
    exports:
      active_statements: 3
      tenant_active_statements: 2
      max_queued: 20

server.address: 127.0.0.1
management.endpoints.web.exposure.include: health,metrics,sluice
