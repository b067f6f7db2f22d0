package io.sluice.servicebench.app;

import jakarta.persistence.QueryHint;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.jpa.HibernateHints;
import org.springframework.data.domain.Limit;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.QueryHints;

interface Purchases extends JpaRepository<Purchase, Integer> {
  record Line(int id, int cents, String note) {}

  record Week(int week, long purchases, long cents) {}

  @Query("select sum(cents) from Purchase where tenant = :tenant")
  long balance(int tenant);

  @Query("select max(id) from Purchase")
  int lastId();

  @Query("select id, cents, note from Purchase where tenant = :tenant")
  @QueryHints(@QueryHint(name = HibernateHints.HINT_FETCH_SIZE, value = "500"))
  Stream<Line> lines(int tenant);

  @Query("select id, cents, note from Purchase where tenant = :tenant and id > :id order by id")
  List<Line> linesAfter(int tenant, int id, Limit limit);

  @Query("from Purchase where tenant = :tenant order by id")
  List<Purchase> oldest(int tenant, Limit limit);

  @Query(
      """
      select week, count(*), sum(cents) from Purchase
      where id > :after and id <= :last group by week""")
  List<Week> weeks(int after, int last);
}
