"""The queries for Polars, whose SQL lacks some of their subqueries."""

from datetime import date

import polars as pl
from polars import LazyFrame, col

from benchmarks.suite import Tables

_REVENUE = col.l_extendedprice * (1 - col.l_discount)


def _within(dates: pl.Expr, first: date, end: date) -> pl.Expr:
    return dates.is_between(first, end, closed="left")


def _nations_of(table: Tables, name: str) -> LazyFrame:
    region = table("region").filter(col.r_name == name)
    return _join(table("nation"), region, "n_regionkey", "r_regionkey")


def _suppliers_of(table: Tables, name: str) -> LazyFrame:
    nation = table("nation").filter(col.n_name == name)
    return _join(table("supplier"), nation, "s_nationkey", "n_nationkey")


def _join(left: LazyFrame, right: LazyFrame, left_on: str, right_on: str) -> LazyFrame:
    """Several keys are separated by spaces."""
    return left.join(right, left_on=left_on.split(), right_on=right_on.split())


def q1(table: Tables) -> LazyFrame:
    lines: LazyFrame = table("lineitem")
    return (
        lines.filter(col.l_shipdate <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=col.l_quantity.sum(),
            sum_base_price=col.l_extendedprice.sum(),
            sum_disc_price=_REVENUE.sum(),
            sum_charge=(_REVENUE * (1 + col.l_tax)).sum(),
            avg_qty=col.l_quantity.mean(),
            avg_price=col.l_extendedprice.mean(),
            avg_disc=col.l_discount.mean(),
            count_order=pl.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(table: Tables) -> LazyFrame:
    part = table("part").filter(col.p_size == 15, col.p_type.str.ends_with("BRASS"))
    shown = ["s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr"]
    return (
        _join(part, table("partsupp"), "p_partkey", "ps_partkey")
        .pipe(_join, table("supplier"), "ps_suppkey", "s_suppkey")
        .pipe(_join, _nations_of(table, "EUROPE"), "s_nationkey", "n_nationkey")
        .filter(col.ps_supplycost == col.ps_supplycost.min().over("p_partkey"))
        .select(*shown, "s_address", "s_phone", "s_comment")
        .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
        .head(100)
    )


def q3(table: Tables) -> LazyFrame:
    customer = table("customer").filter(col.c_mktsegment == "BUILDING")
    return (
        _join(customer, table("orders"), "c_custkey", "o_custkey")
        .pipe(_join, table("lineitem"), "o_orderkey", "l_orderkey")
        .filter(col.o_orderdate < date(1995, 3, 15), col.l_shipdate > date(1995, 3, 15))
        .group_by("o_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=_REVENUE.sum())
        .select("o_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q4(table: Tables) -> LazyFrame:
    orders = table("orders").filter(_within(col.o_orderdate, date(1993, 7, 1), date(1993, 10, 1)))
    return (
        _join(table("lineitem"), orders, "l_orderkey", "o_orderkey")
        .filter(col.l_commitdate < col.l_receiptdate)
        .unique(["o_orderpriority", "l_orderkey"])
        .group_by("o_orderpriority")
        .len()
        .sort("o_orderpriority")
    )


def q5(table: Tables) -> LazyFrame:
    orders = table("orders").filter(_within(col.o_orderdate, date(1994, 1, 1), date(1995, 1, 1)))
    return (
        _join(_nations_of(table, "ASIA"), table("customer"), "n_nationkey", "c_nationkey")
        .pipe(_join, orders, "c_custkey", "o_custkey")
        .pipe(_join, table("lineitem"), "o_orderkey", "l_orderkey")
        .pipe(_join, table("supplier"), "l_suppkey n_nationkey", "s_suppkey s_nationkey")
        .group_by("n_name")
        .agg(revenue=_REVENUE.sum())
        .sort("revenue", descending=True)
    )


def q6(table: Tables) -> LazyFrame:
    lines: LazyFrame = table("lineitem")
    return lines.filter(
        _within(col.l_shipdate, date(1994, 1, 1), date(1995, 1, 1)),
        col.l_discount.is_between(0.05, 0.07),
        col.l_quantity < 24,
    ).select((col.l_extendedprice * col.l_discount).sum())


def q7(table: Tables) -> LazyFrame:
    nation = table("nation").filter(col.n_name.is_in(["FRANCE", "GERMANY"]))
    sellers = _join(table("supplier"), nation, "s_nationkey", "n_nationkey")
    buyers = _join(table("customer"), nation, "c_nationkey", "n_nationkey")
    lines = table("lineitem").filter(_within(col.l_shipdate, date(1995, 1, 1), date(1997, 1, 1)))
    return (
        _join(buyers.select("c_custkey", buyer="n_name"), table("orders"), "c_custkey", "o_custkey")
        .pipe(_join, lines, "o_orderkey", "l_orderkey")
        .pipe(_join, sellers.select("s_suppkey", seller="n_name"), "l_suppkey", "s_suppkey")
        .filter(col.seller != col.buyer)
        .group_by("seller", "buyer", year=col.l_shipdate.dt.year())
        .agg(revenue=_REVENUE.sum())
        .sort("seller", "buyer", "year")
    )


def q8(table: Tables) -> LazyFrame:
    part = table("part").filter(col.p_type == "ECONOMY ANODIZED STEEL")
    orders = table("orders").filter(_within(col.o_orderdate, date(1995, 1, 1), date(1997, 1, 1)))
    return (
        _join(part, table("lineitem"), "p_partkey", "l_partkey")
        .pipe(_join, orders, "l_orderkey", "o_orderkey")
        .pipe(_join, table("customer"), "o_custkey", "c_custkey")
        .pipe(_join, _nations_of(table, "AMERICA").drop("n_name"), "c_nationkey", "n_nationkey")
        .pipe(_join, table("supplier"), "l_suppkey", "s_suppkey")
        .pipe(_join, table("nation"), "s_nationkey", "n_nationkey")
        .group_by(year=col.o_orderdate.dt.year())
        .agg(pl.when(col.n_name == "BRAZIL").then(_REVENUE).otherwise(0).sum() / _REVENUE.sum())
        .sort("year")
    )


def q9(table: Tables) -> LazyFrame:
    part = table("part").filter(col.p_name.str.contains("green", literal=True))
    return (
        _join(part, table("partsupp"), "p_partkey", "ps_partkey")
        .pipe(_join, table("supplier"), "ps_suppkey", "s_suppkey")
        .pipe(_join, table("nation"), "s_nationkey", "n_nationkey")
        .pipe(_join, table("lineitem"), "p_partkey ps_suppkey", "l_partkey l_suppkey")
        .pipe(_join, table("orders"), "l_orderkey", "o_orderkey")
        .group_by("n_name", year=col.o_orderdate.dt.year())
        .agg((_REVENUE - col.ps_supplycost * col.l_quantity).sum())
        .sort("n_name", "year", descending=[False, True])
    )


def q10(table: Tables) -> LazyFrame:
    orders = table("orders").filter(_within(col.o_orderdate, date(1993, 10, 1), date(1994, 1, 1)))
    details = ["c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    return (
        _join(table("customer"), orders, "c_custkey", "o_custkey")
        .pipe(_join, table("lineitem").filter(col.l_returnflag == "R"), "o_orderkey", "l_orderkey")
        .pipe(_join, table("nation"), "c_nationkey", "n_nationkey")
        .group_by("c_custkey", "c_name", *details)
        .agg(revenue=_REVENUE.sum())
        .select("c_custkey", "c_name", "revenue", *details)
        .sort("revenue", descending=True)
        .head(20)
    )


def q11(table: Tables) -> LazyFrame:
    return (
        _join(table("partsupp"), _suppliers_of(table, "GERMANY"), "ps_suppkey", "s_suppkey")
        .group_by("ps_partkey")
        .agg(value=(col.ps_supplycost * col.ps_availqty).sum())
        .join(table("supplier").select(suppliers=pl.len()), how="cross")
        .filter(col.value > col.value.sum() / col.suppliers)
        .drop("suppliers")
        .sort("value", descending=True)
    )


def q12(table: Tables) -> LazyFrame:
    lines = table("lineitem").filter(
        col.l_shipmode.is_in(["MAIL", "SHIP"]),
        col.l_commitdate < col.l_receiptdate,
        col.l_shipdate < col.l_commitdate,
        _within(col.l_receiptdate, date(1994, 1, 1), date(1995, 1, 1)),
    )
    is_high = col.o_orderpriority.is_in(["1-URGENT", "2-HIGH"])
    return (
        _join(table("orders"), lines, "o_orderkey", "l_orderkey")
        .group_by("l_shipmode")
        .agg(high=is_high.sum(), low=(~is_high).sum())
        .sort("l_shipmode")
    )


def q13(table: Tables) -> LazyFrame:
    customer: LazyFrame = table("customer")
    orders = table("orders").filter(~col.o_comment.str.contains("special.*requests"))
    return (
        customer.join(orders, left_on="c_custkey", right_on="o_custkey", how="left")
        .group_by("c_custkey")
        .agg(c_count=col.o_orderkey.count())
        .group_by("c_count")
        .len()
        .sort("len", "c_count", descending=True)
    )


def q14(table: Tables) -> LazyFrame:
    lines = table("lineitem").filter(_within(col.l_shipdate, date(1995, 9, 1), date(1995, 10, 1)))
    promoted = pl.when(col.p_type.str.starts_with("PROMO")).then(_REVENUE).otherwise(0)
    sales = _join(lines, table("part"), "l_partkey", "p_partkey")
    return sales.select(100 * promoted.sum() / _REVENUE.sum())


def q15(table: Tables) -> LazyFrame:
    best = (
        table("lineitem")
        .filter(_within(col.l_shipdate, date(1996, 1, 1), date(1996, 4, 1)))
        .group_by("l_suppkey")
        .agg(revenue=_REVENUE.sum())
        .filter(col.revenue == col.revenue.max())
    )
    return (
        _join(table("supplier"), best, "s_suppkey", "l_suppkey")
        .select("s_suppkey", "s_name", "s_address", "s_phone", "revenue")
        .sort("s_suppkey")
    )


def q16(table: Tables) -> LazyFrame:
    part = table("part").filter(
        col.p_brand != "Brand#45",
        ~col.p_type.str.starts_with("MEDIUM POLISHED"),
        col.p_size.is_in([49, 14, 23, 45, 19, 3, 36, 9]),
    )
    reported = table("supplier").filter(col.s_comment.str.contains("Customer.*Complaints"))
    keys = ["p_brand", "p_type", "p_size"]
    return (
        _join(table("partsupp"), part, "ps_partkey", "p_partkey")
        .join(reported, left_on="ps_suppkey", right_on="s_suppkey", how="anti")
        .group_by(keys)
        .agg(suppliers=col.ps_suppkey.n_unique())
        .sort("suppliers", *keys, descending=[True, False, False, False])
    )


def q17(table: Tables) -> LazyFrame:
    part = table("part").filter(col.p_brand == "Brand#23", col.p_container == "MED BOX")
    return (
        _join(table("lineitem"), part, "l_partkey", "p_partkey")
        .filter(col.l_quantity < 0.2 * col.l_quantity.mean().over("l_partkey"))
        .select(pl.when(pl.len() > 0).then(col.l_extendedprice.sum() / 7))
    )


def q18(table: Tables) -> LazyFrame:
    totals = table("lineitem").group_by("l_orderkey").agg(col.l_quantity.sum())
    return (
        _join(table("orders"), totals.filter(col.l_quantity > 300), "o_orderkey", "l_orderkey")
        .pipe(_join, table("customer"), "o_custkey", "c_custkey")
        .select("c_name", "o_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "l_quantity")
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)
    )


def q19(table: Tables) -> LazyFrame:
    def is_of(brand: str, containers: list[str], least: int, largest: int) -> pl.Expr:
        return (
            (col.p_brand == brand)
            & col.p_container.is_in(containers)
            & col.l_quantity.is_between(least, least + 10)
            & col.p_size.is_between(1, largest)
        )

    lines = table("lineitem").filter(
        col.l_shipmode.is_in(["AIR", "AIR REG"]), col.l_shipinstruct == "DELIVER IN PERSON"
    )
    return (
        _join(lines, table("part"), "l_partkey", "p_partkey")
        .filter(
            is_of("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
            | is_of("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
            | is_of("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15)
        )
        .select(_REVENUE.sum())
    )


def q20(table: Tables) -> LazyFrame:
    part = table("part").filter(col.p_name.str.starts_with("forest"))
    shipped = (
        table("lineitem")
        .filter(_within(col.l_shipdate, date(1994, 1, 1), date(1995, 1, 1)))
        .group_by("l_partkey", "l_suppkey")
        .agg(col.l_quantity.sum())
    )
    excess = (
        _join(part, table("partsupp"), "p_partkey", "ps_partkey")
        .pipe(_join, shipped, "p_partkey ps_suppkey", "l_partkey l_suppkey")
        .filter(col.ps_availqty > 0.5 * col.l_quantity)
    )
    return (
        _suppliers_of(table, "CANADA")
        .join(excess, left_on="s_suppkey", right_on="ps_suppkey", how="semi")
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(table: Tables) -> LazyFrame:
    lines = table("lineitem")
    late = lines.filter(col.l_receiptdate > col.l_commitdate)
    suppliers = col.l_suppkey.n_unique()
    shared = lines.group_by("l_orderkey").agg(involved=suppliers).filter(col.involved > 1)
    alone = late.group_by("l_orderkey").agg(at_fault=suppliers).filter(col.at_fault == 1)
    return (
        _join(late, _suppliers_of(table, "SAUDI ARABIA"), "l_suppkey", "s_suppkey")
        .pipe(_join, table("orders").filter(col.o_orderstatus == "F"), "l_orderkey", "o_orderkey")
        .join(shared, on="l_orderkey")
        .join(alone, on="l_orderkey")
        .group_by("s_name")
        .len()
        .sort("len", "s_name", descending=[True, False])
        .head(100)
    )


def q22(table: Tables) -> LazyFrame:
    customer: LazyFrame = table("customer")
    return (
        customer.with_columns(code=col.c_phone.str.slice(0, 2))
        .filter(col.code.is_in(["13", "31", "23", "29", "30", "18", "17"]))
        .filter(col.c_acctbal > col.c_acctbal.filter(col.c_acctbal > 0).mean())
        .join(table("orders"), left_on="c_custkey", right_on="o_custkey", how="anti")
        .group_by("code")
        .agg(pl.len(), col.c_acctbal.sum())
        .sort("code")
    )
