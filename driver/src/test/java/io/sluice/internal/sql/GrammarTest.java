package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements and locks that only some databases have. No SQL Server or Oracle checks these. */
class GrammarTest {
  /** A bar marks each place where a statement starts. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "set nocount on | select a from t | select b from u union all select c from v",
        "use shop | begin tran | update t set a = case when b = 1 then 2 else 3 end | commit",
        "insert into t (a) select a from u | insert t values (1) | select 1",
        "insert into t exec p | exec q @select = 1 | set @end = 2",
        "with a as (select 1 b) update t set c = 1 from a | set nocount off",
        "if exists (select 1 from t) | begin | delete from t | end | else | print 'none'",
        "begin try | drop table if exists #update | end try | begin catch | rollback | end catch",
        "declare c cursor for select a from t for update | open c | fetch next from c",
        "select a from t inner merge join u on a = b order by a offset 1 rows fetch next 1 rows only",
        "merge t using u on a = b when matched then update set a = 1 when not matched then insert values (1)",
        "alter table t add foreign key (a) references u on delete set null | delete from t",
        "grant select, update on t to u with grant option | select [from; select] from t",
        "create or alter procedure p as select 1; select 2 delete from t",
        "alter view v as with a as (select 1 b) select b from a"
      })
  void transactSqlNeedsNoSemicolons(String marked) {
    assertThat(Scripts.statements(marked.replace("|", "\n"), Lexicon.SQLSERVER))
        .containsExactly(marked.split(" \\| "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set nocount on %s",
        "set transaction isolation level read uncommitted %s",
        "use shop %s",
        "begin tran %s commit",
        "commit %s",
        "truncate table u %s",
        "drop table if exists #t %s"
      })
  void aStatementAfterACommandIsFoundOnAnUnknownDatabaseToo(String batch) {
    for (Lexicon lexicon : List.of(Lexicon.SQLSERVER, Lexicon.GENERIC)) {
      Shape report = Shape.of(batch.formatted("select sum(a) from t"), lexicon);
      assertThat(ShapeTest.traitsOf(report)).contains(Trait.MANAGED, Trait.SELECT_FAMILY);
      assertThat(ShapeTest.traitsOf(report)).doesNotContain(Trait.BEGINS);
      Shape delete = Shape.of(batch.formatted("delete from [t]"), lexicon);
      assertThat(delete.kind()).isEqualTo(Kind.DELETE);
      assertThat(delete.tablesAmong(Set.of("t", "v"))).containsExactly("t");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      SQLSERVER | begin transaction | BEGINS
      SQLSERVER | save tran a |
      SQLSERVER | rollback tran a |
      SQLSERVER | rollback transaction | ENDS
      SQLSERVER | if @@trancount > 0 commit tran | MULTI ENDS
      SQLSERVER | set transaction isolation level serializable |
      SQLSERVER | declare @n int = (select count(*) from t) | MANAGED SELECT_FAMILY
      SQLSERVER | select a from t with (updlock) | MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE WRITES_OR_LOCKS
      SQLSERVER | exec sp_getapplock 'a', 'Exclusive', 'Session' | MANAGED WRITES_OR_LOCKS TRIES_SESSION_LOCK
      SQLSERVER | {? = call sys.sp_releaseapplock(?)} | MANAGED WRITES_OR_LOCKS SESSION_UNLOCK
      SQLSERVER | create proc p as select a from t; delete from t | DDL WRITES_OR_LOCKS
      ORACLE | declare cursor c is select a from t for update; begin commit; end; | MANAGED WRITES_OR_LOCKS
      ORACLE | <<a>> begin read(1); commit; end; | MANAGED WRITES_OR_LOCKS
      ORACLE | begin :r := dbms_lock.request(1); end; | MANAGED WRITES_OR_LOCKS TRIES_SESSION_LOCK
      ORACLE | create or replace package body p is a int; procedure q is begin commit; end; end; | DDL WRITES_OR_LOCKS
      ORACLE | with function f return int is begin return 1; end; select f from t | MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE
      ORACLE | alter session set current_schema = a |
      ORACLE | lock table t in exclusive mode | MANAGED WRITES_OR_LOCKS LOCK
      ORACLE | explain plan for select a from t |
      POSTGRESQL | select pg_catalog.pg_try_advisory_lock_shared(1) | MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE TRIES_SESSION_LOCK
      POSTGRESQL | select pg_advisory_xact_lock(1) | MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE WRITES_OR_LOCKS
      POSTGRESQL | select pg_advisory_unlock(1) | MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE SESSION_UNLOCK
      POSTGRESQL | select get_lock(1) | MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE
      POSTGRESQL | create policy p on t for select using (a in (select 1)) | DDL WRITES_OR_LOCKS
      POSTGRESQL | alter default privileges grant select on tables to a | DDL WRITES_OR_LOCKS
      MYSQL | set @a = GET_LOCK('a', 1) | TRIES_SESSION_LOCK
      MYSQL | set @a = exists (table t) | MANAGED SELECT_FAMILY
      GENERIC | set current isolation = serializable |
      MYSQL | do release_all_locks() | MANAGED WRITES_OR_LOCKS SESSION_UNLOCK_ALL
      MYSQL | lock tables t write | MANAGED WRITES_OR_LOCKS LOCK TABLE_LOCK
      MYSQL | lock tables t write; unlock tables | MANAGED WRITES_OR_LOCKS LOCK MULTI TABLE_UNLOCK GLOBAL_UNLOCK
      MYSQL | flush tables with read lock | MANAGED GLOBAL_LOCK
      MYSQL | flush local tables t with read lock | MANAGED TABLE_LOCK
      MYSQL | set @n = f() | MANAGED SELECT_FAMILY
      MYSQL | set names utf8, @n := 1 + shop.`slow report`(2) | MANAGED SELECT_FAMILY
      MYSQL | set @n = concat(now(), 'a') |
      MYSQL | set @@session.sql_mode = sys.list_add(concat(@@sql_mode, ',A'), 'B') |
      SQLSERVER | declare @x int = dbo.slow() | MANAGED SELECT_FAMILY
      SQLSERVER | if dbo.slow() = 1 print 'a' | MANAGED SELECT_FAMILY MULTI
      SQLSERVER | declare @x varchar(9) = getdate() |
      SQLSERVER | alter table t add foreign key (a) references dbo.u (a) | DDL WRITES_OR_LOCKS
      MYSQL | start transaction | BEGINS TABLE_UNLOCK
      MYSQL | lock instance for backup | MANAGED WRITES_OR_LOCKS LOCK TRIES_SESSION_LOCK
      MYSQL | alter algorithm = merge view v as select a from t | DDL WRITES_OR_LOCKS
      GENERIC | create transient table u as from t | MANAGED SELECT_FAMILY EXPLAINABLE TUNABLE WRITES_OR_LOCKS ETL DDL
      GENERIC | insert into u from t | MANAGED EXPLAINABLE TUNABLE WRITES_OR_LOCKS ETL
      GENERIC | upsert into u select a from t | MANAGED WRITES_OR_LOCKS ETL
      GENERIC | create macro m() as table select 1 | DDL WRITES_OR_LOCKS
      GENERIC | alter table t update a = 1 where b in (select b from u) | MANAGED SELECT_FAMILY DDL WRITES_OR_LOCKS
      """)
  void eachLexiconKnowsItsCommandsAndLocks(Lexicon lexicon, String sql, String traits) {
    assertThat(ShapeTest.traitsOf(Shape.of(sql, lexicon)).stream().map(Trait::name))
        .containsExactlyInAnyOrder(traits == null ? new String[0] : traits.split(" "));
  }
}
