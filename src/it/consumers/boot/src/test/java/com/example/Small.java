package com.example;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** An application with a data source and little else. */
@EnableAutoConfiguration
class Small {
  static SpringApplicationBuilder application() {
    return new SpringApplicationBuilder(Small.class).profiles("small");
  }
}
