"""The queries as pandas code, which pandas and kote run alike."""

from typing import Any

from benchmarks.suite import Tables


def _revenue(lines: Any) -> Any:
    return lines["l_extendedprice"] * (1 - lines["l_discount"])


def _within(dates: Any, first: str, end: str) -> Any:
    return (dates >= first) & (dates < end)


def _nations_of(table: Tables, name: str) -> Any:
    region = table("region")
    chosen = region[region["r_name"] == name]
    return table("nation").merge(chosen, left_on="n_regionkey", right_on="r_regionkey")


def _suppliers_of(table: Tables, name: str) -> Any:
    nation = table("nation")
    chosen = nation[nation["n_name"] == name]
    return table("supplier").merge(chosen, left_on="s_nationkey", right_on="n_nationkey")


def q1(table: Tables, pd: Any) -> Any:
    lines = table("lineitem")
    lines = lines[lines["l_shipdate"] <= pd.Timestamp("1998-12-01") - pd.Timedelta(days=90)]
    lines = lines.assign(disc_price=_revenue(lines), charge=_revenue(lines) * (1 + lines["l_tax"]))
    return lines.groupby(["l_returnflag", "l_linestatus"], as_index=False).agg(
        sum_qty=("l_quantity", "sum"),
        sum_base_price=("l_extendedprice", "sum"),
        sum_disc_price=("disc_price", "sum"),
        sum_charge=("charge", "sum"),
        avg_qty=("l_quantity", "mean"),
        avg_price=("l_extendedprice", "mean"),
        avg_disc=("l_discount", "mean"),
        count_order=("l_orderkey", "size"),
    )


def q2(table: Tables, pd: Any) -> Any:
    part = table("part")
    offers = (
        part[(part["p_size"] == 15) & part["p_type"].str.endswith("BRASS")]
        .merge(table("partsupp"), left_on="p_partkey", right_on="ps_partkey")
        .merge(table("supplier"), left_on="ps_suppkey", right_on="s_suppkey")
        .merge(_nations_of(table, "EUROPE"), left_on="s_nationkey", right_on="n_nationkey")
    )
    least = offers.groupby("p_partkey")["ps_supplycost"].transform("min")
    shown = ["s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr"]
    return (
        offers.loc[offers["ps_supplycost"] == least, [*shown, "s_address", "s_phone", "s_comment"]]
        .sort_values(
            ["s_acctbal", "n_name", "s_name", "p_partkey"], ascending=[False, True, True, True]
        )
        .head(100)
    )


def q3(table: Tables, pd: Any) -> Any:
    customer, orders, lines = table("customer"), table("orders"), table("lineitem")
    waiting = (
        customer[customer["c_mktsegment"] == "BUILDING"]
        .merge(
            orders[orders["o_orderdate"] < "1995-03-15"], left_on="c_custkey", right_on="o_custkey"
        )
        .merge(
            lines[lines["l_shipdate"] > "1995-03-15"], left_on="o_orderkey", right_on="l_orderkey"
        )
    )
    return (
        waiting.assign(revenue=_revenue(waiting))
        .groupby(["l_orderkey", "o_orderdate", "o_shippriority"], as_index=False)["revenue"]
        .sum()[["l_orderkey", "revenue", "o_orderdate", "o_shippriority"]]
        .sort_values(["revenue", "o_orderdate"], ascending=[False, True])
        .head(10)
    )


def q4(table: Tables, pd: Any) -> Any:
    orders, lines = table("orders"), table("lineitem")
    orders = orders[_within(orders["o_orderdate"], "1993-07-01", "1993-10-01")]
    late = lines[lines["l_commitdate"] < lines["l_receiptdate"]]
    return (
        orders[orders["o_orderkey"].isin(late["l_orderkey"])]
        .groupby("o_orderpriority", as_index=False)
        .agg(order_count=("o_orderkey", "size"))
    )


def q5(table: Tables, pd: Any) -> Any:
    orders = table("orders")
    orders = orders[_within(orders["o_orderdate"], "1994-01-01", "1995-01-01")]
    local = (
        _nations_of(table, "ASIA")
        .merge(table("customer"), left_on="n_nationkey", right_on="c_nationkey")
        .merge(orders, left_on="c_custkey", right_on="o_custkey")
        .merge(table("lineitem"), left_on="o_orderkey", right_on="l_orderkey")
        .merge(
            table("supplier"),
            left_on=["l_suppkey", "n_nationkey"],
            right_on=["s_suppkey", "s_nationkey"],
        )
    )
    return (
        local.assign(revenue=_revenue(local))
        .groupby("n_name", as_index=False)["revenue"]
        .sum()
        .sort_values("revenue", ascending=False)
    )


def q6(table: Tables, pd: Any) -> Any:
    lines = table("lineitem")
    lines = lines[
        _within(lines["l_shipdate"], "1994-01-01", "1995-01-01")
        & lines["l_discount"].between(0.05, 0.07)
        & (lines["l_quantity"] < 24)
    ]
    return (lines["l_extendedprice"] * lines["l_discount"]).sum()


def q7(table: Tables, pd: Any) -> Any:
    nation, lines = table("nation"), table("lineitem")
    nation = nation[nation["n_name"].isin(["FRANCE", "GERMANY"])]
    sellers = table("supplier").merge(nation, left_on="s_nationkey", right_on="n_nationkey")
    buyers = table("customer").merge(nation, left_on="c_nationkey", right_on="n_nationkey")
    shipped = (
        lines[lines["l_shipdate"].between("1995-01-01", "1996-12-31")]
        .merge(
            sellers.rename(columns={"n_name": "supp_nation"}),
            left_on="l_suppkey",
            right_on="s_suppkey",
        )
        .merge(table("orders"), left_on="l_orderkey", right_on="o_orderkey")
        .merge(
            buyers.rename(columns={"n_name": "cust_nation"}),
            left_on="o_custkey",
            right_on="c_custkey",
        )
    )
    shipped = shipped[shipped["supp_nation"] != shipped["cust_nation"]]
    return (
        shipped.assign(l_year=shipped["l_shipdate"].dt.year, revenue=_revenue(shipped))
        .groupby(["supp_nation", "cust_nation", "l_year"], as_index=False)["revenue"]
        .sum()
    )


def q8(table: Tables, pd: Any) -> Any:
    part, orders = table("part"), table("orders")
    orders = orders[orders["o_orderdate"].between("1995-01-01", "1996-12-31")]
    customer = table("customer")
    customer = customer[customer["c_nationkey"].isin(_nations_of(table, "AMERICA")["n_nationkey"])]
    sales = (
        part[part["p_type"] == "ECONOMY ANODIZED STEEL"]
        .merge(table("lineitem"), left_on="p_partkey", right_on="l_partkey")
        .merge(orders, left_on="l_orderkey", right_on="o_orderkey")
        .merge(customer, left_on="o_custkey", right_on="c_custkey")
        .merge(table("supplier"), left_on="l_suppkey", right_on="s_suppkey")
        .merge(table("nation"), left_on="s_nationkey", right_on="n_nationkey")
    )
    sales = sales.assign(o_year=sales["o_orderdate"].dt.year, volume=_revenue(sales))
    sales["brazil"] = sales["volume"].where(sales["n_name"] == "BRAZIL", 0)
    totals = sales.groupby("o_year")[["brazil", "volume"]].sum()
    return (totals["brazil"] / totals["volume"]).reset_index(name="mkt_share")


def q9(table: Tables, pd: Any) -> Any:
    part = table("part")
    sales = (
        part[part["p_name"].str.contains("green")]
        .merge(table("partsupp"), left_on="p_partkey", right_on="ps_partkey")
        .merge(table("supplier"), left_on="ps_suppkey", right_on="s_suppkey")
        .merge(table("nation"), left_on="s_nationkey", right_on="n_nationkey")
        .merge(
            table("lineitem"),
            left_on=["ps_partkey", "ps_suppkey"],
            right_on=["l_partkey", "l_suppkey"],
        )
        .merge(table("orders"), left_on="l_orderkey", right_on="o_orderkey")
    )
    return (
        sales.assign(
            nation=sales["n_name"],
            o_year=sales["o_orderdate"].dt.year,
            sum_profit=_revenue(sales) - sales["ps_supplycost"] * sales["l_quantity"],
        )
        .groupby(["nation", "o_year"], as_index=False)["sum_profit"]
        .sum()
        .sort_values(["nation", "o_year"], ascending=[True, False])
    )


def q10(table: Tables, pd: Any) -> Any:
    orders, lines = table("orders"), table("lineitem")
    orders = orders[_within(orders["o_orderdate"], "1993-10-01", "1994-01-01")]
    returns = (
        table("customer")
        .merge(orders, left_on="c_custkey", right_on="o_custkey")
        .merge(lines[lines["l_returnflag"] == "R"], left_on="o_orderkey", right_on="l_orderkey")
        .merge(table("nation"), left_on="c_nationkey", right_on="n_nationkey")
    )
    details = ["c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    return (
        returns.assign(revenue=_revenue(returns))
        .groupby(["c_custkey", "c_name", *details], as_index=False)["revenue"]
        .sum()[["c_custkey", "c_name", "revenue", *details]]
        .sort_values("revenue", ascending=False)
        .head(20)
    )


def q11(table: Tables, pd: Any) -> Any:
    suppliers = _suppliers_of(table, "GERMANY")
    stock = table("partsupp").merge(suppliers, left_on="ps_suppkey", right_on="s_suppkey")
    stock["value"] = stock["ps_supplycost"] * stock["ps_availqty"]
    by_part = stock.groupby("ps_partkey", as_index=False)["value"].sum()
    threshold = by_part["value"].sum() / len(table("supplier"))
    return by_part[by_part["value"] > threshold].sort_values("value", ascending=False)


def q12(table: Tables, pd: Any) -> Any:
    lines = table("lineitem")
    lines = lines[
        lines["l_shipmode"].isin(["MAIL", "SHIP"])
        & (lines["l_commitdate"] < lines["l_receiptdate"])
        & (lines["l_shipdate"] < lines["l_commitdate"])
        & _within(lines["l_receiptdate"], "1994-01-01", "1995-01-01")
    ]
    late = table("orders").merge(lines, left_on="o_orderkey", right_on="l_orderkey")
    is_high = late["o_orderpriority"].isin(["1-URGENT", "2-HIGH"])
    return (
        late.assign(high_line_count=is_high, low_line_count=~is_high)
        .groupby("l_shipmode", as_index=False)[["high_line_count", "low_line_count"]]
        .sum()
    )


def q13(table: Tables, pd: Any) -> Any:
    orders = table("orders")
    orders = orders[~orders["o_comment"].str.contains("special.*requests")]
    return (
        table("customer")
        .merge(orders, left_on="c_custkey", right_on="o_custkey", how="left")
        .groupby("c_custkey", as_index=False)
        .agg(c_count=("o_orderkey", "count"))
        .groupby("c_count", as_index=False)
        .agg(custdist=("c_custkey", "size"))
        .sort_values(["custdist", "c_count"], ascending=False)
    )


def q14(table: Tables, pd: Any) -> Any:
    lines = table("lineitem")
    lines = lines[_within(lines["l_shipdate"], "1995-09-01", "1995-10-01")]
    sales = lines.merge(table("part"), left_on="l_partkey", right_on="p_partkey")
    revenue = _revenue(sales)
    return 100 * revenue[sales["p_type"].str.startswith("PROMO")].sum() / revenue.sum()


def q15(table: Tables, pd: Any) -> Any:
    lines = table("lineitem")
    lines = lines[_within(lines["l_shipdate"], "1996-01-01", "1996-04-01")]
    totals = (
        lines.assign(total_revenue=_revenue(lines))
        .groupby("l_suppkey", as_index=False)["total_revenue"]
        .sum()
    )
    best = totals[totals["total_revenue"] == totals["total_revenue"].max()]
    top = table("supplier").merge(best, left_on="s_suppkey", right_on="l_suppkey")
    shown = ["s_suppkey", "s_name", "s_address", "s_phone", "total_revenue"]
    return top[shown].sort_values("s_suppkey")


def q16(table: Tables, pd: Any) -> Any:
    part, supplier, offers = table("part"), table("supplier"), table("partsupp")
    part = part[
        (part["p_brand"] != "Brand#45")
        & ~part["p_type"].str.startswith("MEDIUM POLISHED")
        & part["p_size"].isin([49, 14, 23, 45, 19, 3, 36, 9])
    ]
    reported = supplier[supplier["s_comment"].str.contains("Customer.*Complaints")]
    keys = ["p_brand", "p_type", "p_size"]
    return (
        offers[~offers["ps_suppkey"].isin(reported["s_suppkey"])]
        .merge(part, left_on="ps_partkey", right_on="p_partkey")
        .groupby(keys, as_index=False)
        .agg(supplier_cnt=("ps_suppkey", "nunique"))
        .sort_values(["supplier_cnt", *keys], ascending=[False, True, True, True])
    )


def q17(table: Tables, pd: Any) -> Any:
    part = table("part")
    part = part[(part["p_brand"] == "Brand#23") & (part["p_container"] == "MED BOX")]
    lines = table("lineitem").merge(part, left_on="l_partkey", right_on="p_partkey")
    usual = lines.groupby("l_partkey")["l_quantity"].transform("mean")
    return lines[lines["l_quantity"] < 0.2 * usual]["l_extendedprice"].sum(min_count=1) / 7


def q18(table: Tables, pd: Any) -> Any:
    totals = table("lineitem").groupby("l_orderkey", as_index=False)["l_quantity"].sum()
    large = (
        table("orders")
        .merge(totals[totals["l_quantity"] > 300], left_on="o_orderkey", right_on="l_orderkey")
        .merge(table("customer"), left_on="o_custkey", right_on="c_custkey")
    )
    return (
        large[["c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "l_quantity"]]
        .sort_values(["o_totalprice", "o_orderdate"], ascending=[False, True])
        .head(100)
    )


def q19(table: Tables, pd: Any) -> Any:
    lines = table("lineitem")
    lines = lines[
        lines["l_shipmode"].isin(["AIR", "AIR REG"])
        & (lines["l_shipinstruct"] == "DELIVER IN PERSON")
    ]
    sales = lines.merge(table("part"), left_on="l_partkey", right_on="p_partkey")

    def is_of(brand: str, containers: list[str], least: int, largest: int) -> Any:
        return (
            (sales["p_brand"] == brand)
            & sales["p_container"].isin(containers)
            & sales["l_quantity"].between(least, least + 10)
            & sales["p_size"].between(1, largest)
        )

    chosen = sales[
        is_of("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
        | is_of("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
        | is_of("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15)
    ]
    return _revenue(chosen).sum()


def q20(table: Tables, pd: Any) -> Any:
    part, lines = table("part"), table("lineitem")
    shipped = (
        lines[_within(lines["l_shipdate"], "1994-01-01", "1995-01-01")]
        .groupby(["l_partkey", "l_suppkey"], as_index=False)["l_quantity"]
        .sum()
    )
    stock = (
        part[part["p_name"].str.startswith("forest")]
        .merge(table("partsupp"), left_on="p_partkey", right_on="ps_partkey")
        .merge(shipped, left_on=["ps_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
    )
    excess = stock[stock["ps_availqty"] > 0.5 * stock["l_quantity"]]
    suppliers = _suppliers_of(table, "CANADA")
    chosen = suppliers[suppliers["s_suppkey"].isin(excess["ps_suppkey"])]
    return chosen[["s_name", "s_address"]].sort_values("s_name")


def q21(table: Tables, pd: Any) -> Any:
    orders, lines = table("orders"), table("lineitem")
    late = lines[lines["l_receiptdate"] > lines["l_commitdate"]]
    involved = lines.groupby("l_orderkey", as_index=False).agg(involved=("l_suppkey", "nunique"))
    at_fault = late.groupby("l_orderkey", as_index=False).agg(at_fault=("l_suppkey", "nunique"))
    waits = (
        late.merge(_suppliers_of(table, "SAUDI ARABIA"), left_on="l_suppkey", right_on="s_suppkey")
        .merge(orders[orders["o_orderstatus"] == "F"], left_on="l_orderkey", right_on="o_orderkey")
        .merge(involved[involved["involved"] > 1], on="l_orderkey")
        .merge(at_fault[at_fault["at_fault"] == 1], on="l_orderkey")
    )
    return (
        waits.groupby("s_name", as_index=False)
        .agg(numwait=("l_orderkey", "size"))
        .sort_values(["numwait", "s_name"], ascending=[False, True])
        .head(100)
    )


def q22(table: Tables, pd: Any) -> Any:
    customer = table("customer")
    customer["cntrycode"] = customer["c_phone"].str[:2]
    customer = customer[customer["cntrycode"].isin(["13", "31", "23", "29", "30", "18", "17"])]
    usual = customer["c_acctbal"][customer["c_acctbal"] > 0].mean()
    has_ordered = customer["c_custkey"].isin(table("orders")["o_custkey"])
    return (
        customer[(customer["c_acctbal"] > usual) & ~has_ordered]
        .groupby("cntrycode", as_index=False)
        .agg(numcust=("c_acctbal", "size"), totacctbal=("c_acctbal", "sum"))
    )
