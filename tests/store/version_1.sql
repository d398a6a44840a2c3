-- The statements that made version_1/. That folder is never made again: it stands for users' files.
create table every_type (
    id int primary key, flag boolean, i8 tinyint, i16 smallint, i64 bigint, i128 hugeint,
    u8 utinyint, u16 usmallint, u32 uinteger, u64 ubigint, f32 float, f64 double,
    narrow decimal(9, 2), wide decimal(38, 5), kind text, note text, bytes blob, code uuid,
    mood enum('sad', 'glad'), day date, clock time, s timestamp_s, ms timestamp_ms, us timestamp,
    ns timestamp_ns, instant timestamptz, span interval, numbers int[], words text[], pair int[2],
    vector float[4], doubles double[2], record struct(a double, b text[], c struct(d interval)),
    dropped text, check (id >= 0)
);
create view made as
select
    n, n % 2 = 0, -n, n * -1000, n * -(1::bigint << 50), (n - 9) * (1::hugeint << (n * 5)), 255 - n,
    65535 - n, 4294967295 - n, 18446744073709551615 - n, n / 4, case n when 2 then 'nan'::double else n / 3 end,
    (n - 9) * 1.25, (n - 9) * 1234567890123456789012345.6789, nullif('kind ' || n % 2, 'kind 0'),
    repeat('é', n * 3) || n, '\x00\xFF'::blob || (n::text)::blob,
    printf('%08d-0000-4000-8000-ffffffffffff', n), ['sad', 'glad'][n % 2 + 1],
    date '1969-12-25' + n, time '01:02:03.456789' + to_minutes(n), moment, moment, moment, moment, moment,
    case when n % 2 = 0 then to_months(n) + to_days(-3) + to_microseconds(n) else to_hours(n * 7) end,
    [n, null, -n][1:n % 4], ['a' || chr(0) || n, null, ''], [n, null], [n, -0.5, 1e30, 0], [n, 1e300],
    {'a': n - 9.5, 'b': ['x', n::text], 'c': {'d': to_days(n)}}, 'gone'
from (
    select range::int as n, timestamp '2024-02-29 12:00:00.123456' + to_days(n * -2000) as moment
    from range(20)
);
insert into every_type from made limit 16;
insert into every_type (id) values (100);
checkpoint;
delete from every_type where id in (0, 7);
update every_type set kind = 'changed', vector = null, i128 = 5 where id = 3;
insert into every_type from made offset 16;
insert into every_type (id) values (101);
delete from every_type where id = 17;
update every_type set note = 'fresh and changed' where id = 18;
alter table every_type drop dropped;
alter table every_type add added text default 'a' || 'b';
alter table every_type add unset hugeint;
create unique index by_code on every_type (code);
create table empty (a int not null default 7);
create view syntax (first) as
with recursive counted (n) as (values (1) union all select n + 1 from counted where n < 4)
select distinct on (n) n, e.* exclude (id) replace (i8 + 1 as i8), list_transform([n], x -> x * 2),
    sum(n) filter (n > 1) over (w rows between 1 preceding and unbounded following exclude ties),
    try_cast(note as int), n in (select id from every_type), exists (from empty),
    n between 2 and 3 and note like '%2' or kind is null, n is distinct from 2
from counted left join (select id, i8, note, kind from every_type) as e on n = id
window w as (order by n desc nulls first)
qualify row_number() over w < 4
order by #1
limit 9;
create view groups as
select flag, mood, count(*), string_agg(distinct kind order by kind), min(columns('^u(8|16)$'))
from every_type join range(20) with ordinality as r (id) using (id)
group by rollup (flag, mood) having count(*) > 1 order by all;
create view turned as
from (unpivot (pivot every_type on mood in ('sad', 'glad') using max(id) group by flag) on sad, glad)
using sample 100 rows order by all;
