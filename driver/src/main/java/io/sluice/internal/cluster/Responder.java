package io.sluice.internal.cluster;

import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Replies to the requests of an operator who is connected to some JVM of the cluster. */
final class Responder {
  /** Requests come from people and consoles. Beyond this many at once, they get no reply. */
  private static final int MOST_AT_ONCE = 16;

  /** Looked up on the first reply's thread, since that can take seconds. */
  private static final class Host {
    static final String NAME = name();

    private static String name() {
      try {
        return InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException notInDns) {
        return System.getenv().getOrDefault("HOSTNAME", "unknown");
      }
    }
  }

  private final Function<String, byte[]> answer;
  private final Semaphore replying = new Semaphore(MOST_AT_ONCE);
  private final Log.RateLimit faults = new Log.RateLimit();

  /** Containers can agree in both their host name and their process id. */
  private final String suffix = UUID.randomUUID().toString().substring(0, 4);

  Responder(Function<String, byte[]> answer) {
    this.answer = answer;
  }

  /** It does not block. */
  void heard(RedisRequests requests, String message) {
    if (replying.tryAcquire()) {
      Threads.runAsync(() -> reply(requests, message));
    }
  }

  private void reply(RedisRequests requests, String message) {
    try {
      requests.reply(
          message, Host.NAME + "/" + ProcessHandle.current().pid() + "/" + suffix, answer);
    } catch (RuntimeException e) {
      if (faults.allows()) {
        Log.get().warn("Could not reply to a request from the cluster", e);
      }
    } finally {
      replying.release();
    }
  }
}
