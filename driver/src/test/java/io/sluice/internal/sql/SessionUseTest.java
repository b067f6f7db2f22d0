package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionUseTest {
  private static SessionUse use(Lexicon lexicon, String sql) {
    return Shape.of(sql, lexicon).sessionUse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          POSTGRESQL | select i1_0.id, i1_0.price from item i1_0 where i1_0.id in (?, ?) fetch first ? rows only
          POSTGRESQL | select count(*), pg_catalog.max(n)::numeric(9, 2), cast(s as varchar(9)) from t group by (n)
          POSTGRESQL | with x(a) as (values (1)) select sum(a) over (), replace('a', 'b', 'c') from x
          POSTGRESQL | select * from t where exists (select 1 from u) for update
          POSTGRESQL | select set_config('app.tenant', lower(?), true), 'nextval(x)'
          POSTGRESQL | set local app.tenant = 'a'; set transaction read only; commit
          POSTGRESQL | show search_path
          MYSQL      | select @@version, ifnull(n, 0) row_count from t
          H2         | (select 1) union (select 2)
          """)
  void theseLeaveNothingAndReadNothingThatWasLeft(Lexicon lexicon, String sql) {
    assertThat(use(lexicon, sql))
        .extracting(SessionUse::leavesState, SessionUse::readsPrevious)
        .containsOnly(false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          POSTGRESQL | set app.tenant = 'a'
          POSTGRESQL | select set_config('app.tenant', 'a', false)
          POSTGRESQL | select set_config('app.tenant', 'a', ?)
          POSTGRESQL | select set_config('app.tenant', 'a', not true)
          POSTGRESQL | select set_config('a.b', set_config('a.c', 'x', false), true)
          POSTGRESQL | select 1; listen changes
          POSTGRESQL | select nextval('s')
          POSTGRESQL | select pg_advisory_lock(1)
          POSTGRESQL | select pg_backend_pid()
          POSTGRESQL | select mine.count(n) from t
          POSTGRESQL | select "count"(n) from t
          POSTGRESQL | select distinct on (n) mine(n) from t
          POSTGRESQL | select * into temp copy from t
          POSTGRESQL | with gone as (delete from t returning *) select * from gone
          POSTGRESQL | with changed as (update t set n = 1 returning *) select * from changed
          POSTGRESQL | declare c cursor with hold for select 1
          POSTGRESQL | prepare p as select 1
          POSTGRESQL | {call p()}
          MYSQL      | set local sql_mode = ''
          MYSQL      | set transaction read only
          MYSQL      | select @n := 1
          MYSQL      | select n from t into @n
          MYSQL      | select sql_calc_found_rows n from t limit 1
          MYSQL      | select /*!50000 get_lock('a', 0), */ 1
          MYSQL      | select 'a\\', get_lock('a', 0) -- '
          MYSQL      | begin not atomic set @n = 1; end
          MYSQL      | start slave
          MYSQL      | insert into t values (1)
          H2         | select set(@n, 1)
          H2         | select next value for s
          GENERIC    | select s.nextval from dual
          GENERIC    | select @n = 1 set rowcount 1
          """)
  void theseMayLeaveState(Lexicon lexicon, String sql) {
    assertThat(use(lexicon, sql).leavesState()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select found_rows()",
        "select n from t where n = ROW_COUNT ()",
        "select @@session.warning_count"
      })
  void theseReadWhatThePreviousStatementLeft(String sql) {
    assertThat(use(Lexicon.MYSQL, sql).readsPrevious()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          POSTGRESQL | select current_setting('app.tenant') | true
          POSTGRESQL | show search_path                     | true
          POSTGRESQL | select current_schema                | true
          POSTGRESQL | select tags @> ? from t              | false
          MYSQL      | select @tenant                       | true
          MYSQL      | select database()                    | true
          MYSQL      | select '@' from t                    | false
          """)
  void someReadTheSessionsSettings(Lexicon lexicon, String sql, boolean reads) {
    assertThat(use(lexicon, sql).readsSettings()).isEqualTo(reads);
  }
}
