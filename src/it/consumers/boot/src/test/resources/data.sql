insert into guarded values ('data.sql');
