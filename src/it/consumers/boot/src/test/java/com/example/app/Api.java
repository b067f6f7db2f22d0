package com.example.app;

import io.sluice.api.Refusal;
import java.sql.SQLException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Api {
  private final Items items;
  private final Reports reports;

  Api(Items items, Reports reports) {
    this.items = items;
    this.reports = reports;
  }

  @GetMapping("/price")
  int price() {
    return items.findById(1).orElseThrow().price;
  }

  @GetMapping("/report")
  long report() {
    return reports.monthlyTotal();
  }

  @GetMapping("/lookup-then-report")
  long lookupThenReport() {
    return price() + reports.monthlyTotal();
  }

  @ExceptionHandler(SQLException.class)
  ResponseEntity<String> refused(Exception thrown) throws Exception {
    Refusal refusal = Refusal.find(thrown).orElseThrow(() -> thrown);
    return ResponseEntity.status(HttpStatus.TOO_MANY_REQUESTS).body(refusal.reason().name());
  }
}
