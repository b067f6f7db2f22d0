package io.sluice.servicebench.app;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.context.annotation.Bean;

/** The root of the service's configuration. */
@SpringBootApplication
public class Application {
  /** On loopback the kernel would buffer a whole export, so that no reader could be slow. */
  public static final int SOCKET_BUFFER_BYTES = 64 * 1024;

  @Bean
  TomcatConnectorCustomizer smallSendBuffer() {
    return connector -> connector.setProperty("socket.txBufSize", "" + SOCKET_BUFFER_BYTES);
  }
}
