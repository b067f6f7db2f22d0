package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShapeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | ~  SeLect   a,\t1 from  t ~ | SeLect a, ? from t
      POSTGRESQL | a/* x /* y */ z */b | a b
      POSTGRESQL | a /*/ x */ b /**/ c /* /*/ */ */ d | a b c d
      POSTGRESQL | ~a --x\rb # c~ | a b # c
      POSTGRESQL | 'it''s' 'a\\' b | ? ? b
      POSTGRESQL | E'a\\'b' e'\\\\' N'x' X'1f' b'1' e | ? ? ? ? ? e
      POSTGRESQL | $$ ' $$ $a$ $$ $a$ $1 a$b$ c | ? ? $1 a$b$ c
      POSTGRESQL | "a  ""'b" /*! x */ | "a  ""'b"
      POSTGRESQL | 1 1.5 .5 1. 1e9 1.5E-3 0x1F t1 | ? ? ? ? ? ? ? t1
      POSTGRESQL | a = -1, (-2), a -3, (a)-4, ?-5 | a = ?, (?), a -?, (a)-?, ?-?
      POSTGRESQL | a = 'unclosed secret | a = ?
      POSTGRESQL | a /*+ unclosed secret | a
      MYSQL | a /* /* */ b | a b
      MYSQL | ~a -- x\rx\nb #x\nc --d~ | a b c --d
      MYSQL | 'a\\'b' "c\\"d" `e ' f` | ? ? `e ' f`
      MYSQL | $$ a $$ | $$ a $$
      MYSQL | a /*!50700 b 1 */ c /*M!100100 d*/ /*! e */ | a b ? c d e
      MYSQL | 2fa, t.1a, 1e3 | 2fa, t.1a, ?
      H2 | ~a /* /* */ */ b // x\nc -- y~ | a b c
      H2 | 'a\\' $$ ' $$ $a$ `b` /*! x */ | ? ? $a$ `b`
      H2 | 4111_2222_3333 1_0.5_5e1_0 1.5f 10L | ? ? ? ?
      SQLSERVER | [it's]] -- ] N'a\\' /* /* */ */ $12.50 #t | [it's]] -- ] ? ? #t
      ORACLE | q'[it's]' nq'!a'b!' 'a\\' /* /* */ $$ 1.5d | ? ? ? $$ ?
      MYSQL | select "a", extract(year from "2020") from t | select ?, extract(year from ?) from t
      MYSQL | select "a" from t, "u" where b = 'c' | select "a" from t, "u" where b = ?
      GENERIC | $a$ it's $a$ | ?
      GENERIC | alter user a identified by "secret" x | alter user a identified by ? x
      GENERIC | a /* /* */ 'b\\' "c" #d -- e | a ? "c" #d
      """)
  void textHidesLiteralsAndComments(Lexicon lexicon, String sql, String text) {
    assertThat(Shape.of(sql, lexicon).text()).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      ~~ | OTHER |
      ; /* nothing */ ; | OTHER |
      select 1 | SELECT | EXPLAINABLE
      select 'x' as a, 1 b, null, 1::int from dual; | SELECT | EXPLAINABLE
      values 1 | SELECT | EXPLAINABLE
      values (1) | SELECT | EXPLAINABLE
      select 1 from sysibm.sysdummy1 | SELECT | EXPLAINABLE
      select 1 from t | SELECT | QUERY
      select pg_sleep(1) | SELECT | QUERY
      select (select 1 from t) | SELECT | QUERY
      ((select a from t) union (select b from u)); | SELECT | QUERY
      table t | SELECT | QUERY
      select 'for update', "into", t.into, share from t | SELECT | QUERY
      with a as (select replace(b, c, d) from t), merge as (values (1)) select 1 | SELECT | QUERY
      with a as (select 1) (select b from a) order by replace(b, c, d) | SELECT | QUERY
      with a as (delete from t returning *) select * from a | SELECT | QUERY WRITES_OR_LOCKS ETL
      select * from final table (update t set a = 1) | SELECT | QUERY WRITES_OR_LOCKS ETL
      select * from table(values (1)) | SELECT | QUERY
      select a into u from t | SELECT | QUERY WRITES_OR_LOCKS ETL
      select a into @a from t | SELECT | QUERY
      select a from t for update | SELECT | QUERY WRITES_OR_LOCKS
      select a from t for no key update | SELECT | QUERY WRITES_OR_LOCKS
      select a from t for key share | SELECT | QUERY WRITES_OR_LOCKS
      select a from t lock in share mode | SELECT | QUERY WRITES_OR_LOCKS
      insert into t values (1) | INSERT | DML INSERT_VALUES
      replace into t set a = 1 | INSERT | DML INSERT_VALUES
      insert into t values (1) on conflict (a) do update set a = 2 | INSERT | DML INSERT_VALUES
      insert into t values ((select 1)) | INSERT | DML ETL
      insert into t table u | INSERT | DML ETL
      with a as (select 1) insert into t select * from a | INSERT | DML ETL
      update t set a = 1 | UPDATE | DML
      with recursive a(n) as (select 1) update t set a = 1 | UPDATE | DML ETL
      delete from t where a in (select a from u) | DELETE | DML ETL
      merge into t using u on a = b when matched then delete | MERGE | DML
      call p() | CALL | MANAGED WRITES_OR_LOCKS
      {call p(?)} | CALL | MANAGED WRITES_OR_LOCKS
      { ? = CALL p(?) } | CALL | MANAGED WRITES_OR_LOCKS
      begin p(1); q(2); end; | OTHER | MANAGED WRITES_OR_LOCKS
      do 'begin commit; end' | OTHER | MANAGED WRITES_OR_LOCKS
      execute p(1) | OTHER | MANAGED WRITES_OR_LOCKS
      copy t (a) from stdin | OTHER | MANAGED WRITES_OR_LOCKS
      copy (select a from t) to stdout | OTHER | MANAGED
      refresh materialized view v | OTHER | MANAGED WRITES_OR_LOCKS ETL
      fetch 10 from c | OTHER | MANAGED
      vacuum t | OTHER | MANAGED
      analyze table t | OTHER | MANAGED
      frobnicate | OTHER | MANAGED
      declare c cursor with hold for select a from t | SELECT | MANAGED SELECT_FAMILY EXPLAINABLE
      create temp table u as select a from t | OTHER | QUERY WRITES_OR_LOCKS ETL DDL
      create materialized view u as table t | OTHER | QUERY WRITES_OR_LOCKS ETL DDL
      create table t (a int generated always as (1) stored) | OTHER | DDL WRITES_OR_LOCKS
      create view v as select pg_advisory_lock(a) from t | OTHER | DDL WRITES_OR_LOCKS
      create procedure p() begin select 1; commit; end | OTHER | DDL WRITES_OR_LOCKS
      grant select on table t to u | OTHER | DDL WRITES_OR_LOCKS
      truncate t | OTHER | DDL WRITES_OR_LOCKS
      explain select pg_advisory_lock(1) | OTHER |
      explain (analyze false) delete from t | OTHER |
      explain (costs off, analyze) delete from t | DELETE | MANAGED WRITES_OR_LOCKS
      explain analyze select 1 | SELECT | MANAGED
      analyze format=json select a from t | SELECT | MANAGED SELECT_FAMILY
      set statement a = 1 for select a from t | SELECT | MANAGED SELECT_FAMILY
      set search_path = a | OTHER |
      set @n = (select max(a) from t) | OTHER | MANAGED SELECT_FAMILY
      show create table t | OTHER |
      show tables | OTHER |
      discard all | OTHER | SESSION_UNLOCK_ALL RESETS
      begin | OTHER | BEGINS
      begin isolation level serializable | OTHER | BEGINS
      start transaction read only | OTHER | BEGINS
      commit and chain | OTHER | BEGINS
      xa start 'a' | OTHER | BEGINS
      commit work and no chain | OTHER | ENDS
      rollback | OTHER | ENDS
      end | OTHER | ENDS
      abort | OTHER | ENDS
      prepare transaction 'a' | OTHER | ENDS
      rollback work to savepoint a | OTHER |
      savepoint a | OTHER |
      commit; begin; savepoint a | OTHER | MULTI BEGINS
      begin; update t set a = 1; commit | UPDATE | MULTI MANAGED WRITES_OR_LOCKS ENDS
      insert into t values (1); select a from t | SELECT | MULTI MANAGED SELECT_FAMILY WRITES_OR_LOCKS
      select a from t; insert into u table t; drop table t | INSERT | MULTI MANAGED ETL WRITES_OR_LOCKS DDL
      select (1; drop table t | OTHER | MULTI WRITES_OR_LOCKS DDL
      select a from t where b = 'unclosed | SELECT | MANAGED SELECT_FAMILY
      """)
  void commonStatementsHaveTheSameKindAndTraitsInMostLexicons(
      String sql, Kind kind, String traits) {
    String expected =
        (traits == null ? "" : traits)
            .replace("QUERY", "MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE")
            .replace("DML", "MANAGED WRITES_OR_LOCKS EXPLAINABLE TUNABLE");
    for (Lexicon lexicon :
        List.of(Lexicon.POSTGRESQL, Lexicon.MYSQL, Lexicon.H2, Lexicon.GENERIC)) {
      Shape shape = Shape.of(sql, lexicon);
      assertThat(shape.kind()).isEqualTo(kind);
      assertThat(
              traitsOf(shape).stream()
                  .filter(trait -> trait != Trait.TABLE_UNLOCK)
                  .map(Trait::name))
          .containsExactlyInAnyOrder(expected.isEmpty() ? new String[0] : expected.split(" "));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | select 'a;b' from t; | EXPLAINABLE | true
      POSTGRESQL | select 'a\\' from t; | EXPLAINABLE | true
      POSTGRESQL | select 'a\\', '; drop table t; --' | EXPLAINABLE | false
      POSTGRESQL | select E'a\\'; b' from t | EXPLAINABLE | true
      POSTGRESQL | select $a$; drop table t | EXPLAINABLE | false
      POSTGRESQL | select a from t /* ; | EXPLAINABLE | false
      POSTGRESQL | lock table t | WRITES_OR_LOCKS | true
      POSTGRESQL | begin not deferrable | BEGINS | true
      MYSQL | select 'it\\'s' from t | EXPLAINABLE | true
      MYSQL | select 'a\\'; drop table t; -- ' | EXPLAINABLE | false
      MYSQL | select "a\\"; drop table t; -- " | EXPLAINABLE | false
      MYSQL | select 1 /*!99999 ' */; drop table t; -- ' */ | EXPLAINABLE | false
      MYSQL | select 1 --1; drop table t | MULTI | true
      MYSQL | /*!40101 delete from t */ | WRITES_OR_LOCKS | true
      MYSQL | begin not atomic select 1; end | BEGINS | false
      H2 | select 'a\\', ';' from t | EXPLAINABLE | true
      """)
  void someTraitsDependOnTheLexicon(Lexicon lexicon, String sql, Trait trait, boolean has) {
    assertThat(Shape.of(sql, lexicon).has(trait)).isEqualTo(has);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      select a from Orders | orders | true
      select a from shop."Orders" o | orders | true
      select a from db.shop.orders | shop.orders | true
      select a from other.orders, shop.users | shop.orders | false
      select a from orders | shop.orders | false
      select a from only orders | orders | true
      select orders from users orders where a = 'orders' and b = ? | orders | false
      select orders, a::numeric(9, 2) from t where d > date '2020-01-01' limit 1 | orders | false
      select orders from t where d > now() - interval '1 day' and a = $1 | orders | false
      select a from (select a from orders) orders | orders | true
      select a from t order by (select max(a) from orders) | orders | true
      with orders as (select a from t) select a from orders | orders | false
      with orders as (select a from orders) select a from orders | orders | true
      with orders as (select 1) delete from orders | orders | true
      select a from (with orders as (select 1) select a from orders) x, orders | orders | true
      insert into t (orders) values (1) | orders | false
      update t set a = 1 from orders | orders | true
      select a from t; truncate orders, t | orders | true
      select orders from t; select a from u | orders | false
      frobnicate shop . "orders" | shop.orders | true
      frobnicate shop orders | shop.orders | false
      frobnicate orders2, 'orders' | orders | false
      """)
  void tablesComeFromTheStructureOrElseTheIdentifiers(String sql, String table, boolean named) {
    assertThat(names(Shape.of(sql, Lexicon.POSTGRESQL), table)).isEqualTo(named);
  }

  @Test
  void aShapeTooLongOrDeepToParseMatchesByIdentifier() {
    assertThat(names(nested(Tables.MAX_NESTING), "orders")).isFalse();
    assertThat(names(nested(Tables.MAX_NESTING + 1), "orders")).isTrue();
    String wide = "select orders" + ", a".repeat(Tables.MAX_LENGTH / 3 - 10);
    assertThat(names(Shape.of(wide + " from t", Lexicon.H2), "orders")).isFalse();
    assertThat(names(Shape.of(wide + ", a".repeat(10) + " from t", Lexicon.H2), "orders")).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      select a, b from t where id = 1 order by a, b for update | POINT
      select extract(year from d), coalesce(a, b), count from t limit 5 | POINT
      update t set a = 1, b = 2 where id in (1, 2) | POINT
      select a from t join u on a = b | JOIN_OR_AGGREGATE
      select a from (select a from t where b = 1) x, u | JOIN_OR_AGGREGATE
      select count(*) from t where a = 1 | JOIN_OR_AGGREGATE
      select a from t group by a | JOIN_OR_AGGREGATE
      select distinct a from t | JOIN_OR_AGGREGATE
      select a from t | OTHER
      select a from t where b in (select b from u) | OTHER
      insert into t values (1, 2), (3, 4) | OTHER
      """)
  void formTellsPointQueriesFromJoinsAndAggregates(String sql, Shape.Form form) {
    assertThat(Shape.of(sql, Lexicon.POSTGRESQL).form()).isEqualTo(form);
  }

  static boolean names(Shape shape, String table) {
    return shape.tablesAmong(Set.of(table)).contains(table);
  }

  private static Shape nested(int depth) {
    String sql = "select " + "(".repeat(depth) + "orders" + ")".repeat(depth) + " from t";
    return Shape.of(sql, Lexicon.H2);
  }

  static List<Trait> traitsOf(Shape shape) {
    return Arrays.stream(Trait.values()).filter(shape::has).toList();
  }
}
