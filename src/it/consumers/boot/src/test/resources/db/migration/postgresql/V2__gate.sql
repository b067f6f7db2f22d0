create function gate(n int) returns int language sql
  as 'select n from pg_advisory_xact_lock_shared(1)';
