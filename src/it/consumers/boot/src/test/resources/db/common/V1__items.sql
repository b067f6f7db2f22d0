create table item (id int primary key, price int not null);
insert into item values (1, 10);
create table if not exists guarded (writer varchar(20));
insert into guarded values ('flyway');
