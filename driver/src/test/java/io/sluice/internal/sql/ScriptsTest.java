package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptsTest {
  @Test
  void keepsCommentsAndDropsEmptyStatements() {
    assertThat(Scripts.split("/*+ a; */ select ';' ;; -- b;\n set c = $$;$$; --d", Lexicon.H2))
        .containsExactly("/*+ a; */ select ';'", "-- b;\n set c = $$;$$");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | begin
      POSTGRESQL | create function f() returns int begin atomic select case when a then 1 end; end
      POSTGRESQL | create function f(begin int) returns int as $$ begin; $$ language plpgsql
      POSTGRESQL | create rule r as on insert to t do (delete from a; delete from b)
      POSTGRESQL | create table event (begin int)
      MYSQL | create definer = a@b procedure p() begin if a then b; end if; begin c; end; end
      MYSQL | create procedure p() begin case a when 1 then b; end case; l: loop c; end loop; end
      MYSQL | create trigger g before insert on t for each row set new.begin = if(a, 1, 2)
      MYSQL | begin not atomic select 1; end
      """)
  void aRoutineBodyStaysInOnePiece(Lexicon lexicon, String statement) {
    assertThat(Scripts.split(statement + "; commit", lexicon)).containsExactly(statement, "commit");
  }
}
