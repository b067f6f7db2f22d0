/** Open, since JMX and Spring reach its classes by reflection. */
open module io.sluice {
  requires transitive java.sql;
  requires java.logging;
  requires org.slf4j;
  requires static context.propagation;
  requires static jakarta.servlet;
  requires static java.management;
  requires static jdk.jfr;
  requires static micrometer.core;
  requires static micrometer.observation;
  requires static redis.clients.jedis;
  requires static spring.aop;
  requires static spring.beans;
  requires static spring.boot;
  requires static spring.boot.actuator;
  requires static spring.boot.actuator.autoconfigure;
  requires static spring.boot.autoconfigure;
  requires static spring.boot.jdbc;
  requires static spring.context;
  requires static spring.core;
  requires static spring.web;
  requires static spring.webmvc;

  exports io.sluice;
  exports io.sluice.api;
  exports io.sluice.micrometer;
  exports io.sluice.spring;

  uses java.sql.Driver;

  provides java.sql.Driver with io.sluice.SluiceDriver;
}
