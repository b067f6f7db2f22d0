package com.example;

import io.sluice.servers.TestDatabase;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** An application with a data source and little else. */
@EnableAutoConfiguration
class Small {
  static SpringApplicationBuilder application() {
    return new SpringApplicationBuilder(Small.class).profiles("small");
  }

  /** H2's login goes in properties: Boot has one for an embedded database, and H2 refuses two. */
  static String[] connectingTo(TestDatabase database) {
    return ("spring.datasource.url=" + database.url().replace("jdbc:", "jdbc:sluice:"))
        .replace(";USER=", ";spring.datasource.username=")
        .replace(";PASSWORD=", ";spring.datasource.password=")
        .split(";", -1);
  }
}
