create table orders (tenant varchar(20), id int, cents int, note varchar(1000), primary key (tenant, id));

-- One large customer, whose export is 40 MB, and one small one.
insert into orders select 'acme', x, x * 7 % 10000, repeat('-', 1000) from system_range(1, 40000);
insert into orders select 'tiny', x, x * 7 % 10000, 'gift' from system_range(1, 100);
