package io.sluice.internal.monitor;

/** A wait that is being recorded. */
public interface WaitSpan {
  void finish(boolean started);
}
