package io.sluice.servicebench.app;

import io.sluice.api.Refusal;
import io.sluice.servicebench.app.Purchases.Week;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** The HTTP side. */
@RestController
public class Api {
  /** The header that carries the tenant's number. */
  public static final String TENANT = "Tenant";

  record Balance(String account, long cents) {}

  record Report(String account, List<Week> weeks) {}

  private final Accounts accounts;
  private final Purchases purchases;
  private final Exports exports;
  private final Batches batches;
  private final Reports reports;

  Api(Accounts accounts, Purchases purchases, Exports exports, Batches batches, Reports reports) {
    this.accounts = accounts;
    this.purchases = purchases;
    this.exports = exports;
    this.batches = batches;
    this.reports = reports;
  }

  /** The lookup. It is quick, except for a tenant with very many purchases. */
  @GetMapping("/balance")
  Balance balance(@RequestHeader(TENANT) int tenant) {
    return new Balance(accounts.findById(tenant).orElseThrow().name(), purchases.balance(tenant));
  }

  @GetMapping("/exports/cursor")
  void cursor(@RequestHeader(TENANT) int tenant, OutputStream out) throws IOException {
    exports.byCursor(tenant, out);
  }

  @GetMapping("/exports/keyset")
  void keyset(@RequestHeader(TENANT) int tenant, OutputStream out) throws IOException {
    exports.byKeyset(tenant, out);
  }

  @GetMapping("/exports/copy")
  void copy(@RequestHeader(TENANT) int tenant, OutputStream out) {
    exports.byCopy(tenant, out);
  }

  /**
   * Loading the account borrows a connection, and open-session-in-view keeps it for the rest of the
   * request. So the report runs on the main pool, whatever {@link SmallPool} says.
   */
  @GetMapping("/reports/signed")
  Report signedReport(@RequestHeader(TENANT) int tenant) {
    return new Report(accounts.findById(tenant).orElseThrow().name(), reports.weekly());
  }

  @GetMapping("/reports/tuned")
  List<Week> tunedReport() {
    return reports.weeklyWithMoreMemory();
  }

  @GetMapping("/items")
  int items(@RequestHeader(TENANT) int tenant) {
    return batches.countItems(tenant);
  }

  @PostMapping("/reminders")
  void reminders(@RequestHeader(TENANT) int tenant) throws InterruptedException {
    batches.sendReminders(tenant);
  }

  @ExceptionHandler(SQLException.class)
  ResponseEntity<String> refused(Exception thrown) throws Exception {
    Refusal refusal = Refusal.find(thrown).orElseThrow(() -> thrown);
    return ResponseEntity.status(HttpStatus.TOO_MANY_REQUESTS).body(refusal.toString());
  }
}
