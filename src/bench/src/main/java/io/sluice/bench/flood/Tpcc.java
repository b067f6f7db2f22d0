package io.sluice.bench.flood;

import static io.sluice.bench.flood.Job.Size.SHORT;

import io.sluice.servers.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Read-write transactions on PostgreSQL, after four of TPC-C's five. Each takes its locks in the
 * same order, so none deadlocks.
 */
record Tpcc(int customers, int items) {
  private static final int WAREHOUSES = 4;
  private static final int DISTRICTS = 10 * WAREHOUSES;

  Tpcc(Plan plan) {
    this(plan.scaled(30_000), plan.scaled(100_000));
  }

  void create(TestDatabase database) throws SQLException {
    database.execute(
        "create table warehouse (id int primary key, ytd bigint default 0)",
        "create table district (id int primary key, ytd bigint default 0, next_order int default 1)",
        "create table customer (id int primary key, balance bigint default 0)",
        "create table stock (id int primary key, quantity int default 50, price int default 7)",
        "create table history (customer int, amount int)",
        "create table orders (district int, id int, customer int, primary key (district, id))",
        "create index on orders (customer, id)",
        "create table order_line (district int, order_id int, item int)",
        "create index on order_line (district, order_id)",
        "insert into warehouse select seq from " + Dialect.series(database, WAREHOUSES),
        "insert into district select seq from " + Dialect.series(database, DISTRICTS),
        "insert into customer select seq from " + Dialect.series(database, customers),
        "insert into stock select seq from " + Dialect.series(database, items));
    // The order tables start empty, and a plan kept from then would scan them.
    Dialect.setOnPostgres(database, "enable_seqscan = off");
  }

  Job transaction() {
    int percent = upTo(100);
    int district = upTo(DISTRICTS);
    return inTransaction(
        percent <= 46
            ? newOrder(district)
            : percent <= 92
                ? payment(district)
                : percent <= 96 ? orderStatus() : stockLevel(district));
  }

  /** Holds the lock on the first warehouse across one more statement and 1 ms of work. */
  Job hotRow() {
    int customer = upTo(customers);
    return inTransaction(
        List.of(
            balance(customer),
            Query.of("update warehouse set ytd = ytd + 1 where id = ?", 1),
            Query.of("insert into history values (?, ?)", customer, 1),
            Job.pause(1)));
  }

  private List<Job.Steps> newOrder(int district) {
    int customer = upTo(customers);
    List<Job.Steps> steps = new ArrayList<>();
    steps.add(balance(customer));
    steps.add(Query.of("update district set next_order = next_order + 1 where id = ?", district));
    steps.add(
        Query.of(
            "insert into orders select id, next_order, ? from district where id = ?",
            customer,
            district));
    for (int item :
        ThreadLocalRandom.current().ints(4 + upTo(11), 1, items + 1).sorted().toArray()) {
      steps.add(Query.of("select quantity, price from stock where id = ? for update", item));
      steps.add(Query.of("update stock set quantity = mod(quantity + 95, 100) where id = ?", item));
      steps.add(
          Query.of(
              "insert into order_line select id, next_order, ? from district where id = ?",
              item,
              district));
    }
    return steps;
  }

  private List<Job.Steps> payment(int district) {
    int customer = upTo(customers);
    int amount = upTo(5000);
    return List.of(
        Query.of(
            "update warehouse set ytd = ytd + ? where id = ?", amount, district % WAREHOUSES + 1),
        Query.of("update district set ytd = ytd + ? where id = ?", amount, district),
        balance(customer),
        Query.of("update customer set balance = balance - ? where id = ?", amount, customer),
        Query.of("insert into history values (?, ?)", customer, amount));
  }

  private List<Job.Steps> orderStatus() {
    int customer = upTo(customers);
    return List.of(
        balance(customer),
        Query.of(
            """
            select item from order_line where (district, order_id) =
              (select district, id from orders where customer = ? order by id desc limit 1)
            """,
            customer));
  }

  private static List<Job.Steps> stockLevel(int district) {
    return List.of(
        Query.of(
            """
            select count(distinct item) from order_line
            where district = ? and order_id > (select next_order - 20 from district where id = ?)
              and (select quantity from stock where id = item) < 15
            """,
            district,
            district));
  }

  private static Query balance(int customer) {
    return Query.of("select balance from customer where id = ?", customer);
  }

  private static Job inTransaction(List<Job.Steps> steps) {
    return Job.session(SHORT, steps).inTransaction();
  }

  private static int upTo(int last) {
    return ThreadLocalRandom.current().nextInt(last) + 1;
  }
}
