"""CSV files in SQL."""

import datetime
import decimal
import gzip

import pytest

import kote
from kote import errors

duckdb = pytest.importorskip("duckdb")

CLEAN = """id,name,zip,day,at,amount,qty,paid
1,"Lee, Ann",01234,2024-01-15,2024-01-15 08:30:00,1234.5,1200,true
2,Zoë,90210,2024-02-03,2024-02-03 17:05:10,-0.75,3,false
3,,00501,,,,,
"""
GERMAN = """id;name;zip;day;at;amount;qty;paid
1;Lee, Ann;01234;15.01.2024;15.01.2024 08:30;1.234,5;1.200;TRUE
2;Zoë;90210;03.02.2024;03.02.2024 17:05:10;-0,75;3;FALSE
3;;00501;;;;;
"""
AMERICAN = """id,name,zip,day,at,amount,qty,paid
1,"Lee, Ann",01234,"Jan 15, 2024",1/15/2024 8:30:00 AM,"1,234.50","1,200",yes
2,Zoë,90210,"Feb 3, 2024",2/3/2024 5:05:10 PM,-0.75,3,no
3,,00501,,,,,
"""


def read(path, options="", connection=None):
    cursor = (connection or kote.connect()).execute(f"from read_csv(?{options})", [str(path)])
    return [(name, str(type_)) for name, type_, *_ in cursor.description], cursor.fetchall()


@pytest.fixture(scope="module")
def reference():
    return duckdb.connect(config={"autoinstall_known_extensions": False})


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, ""),
        (CLEAN, ", all_varchar=true"),
        (CLEAN, ", header=false"),
        (CLEAN, ", skip=1, header=false, names=['x', 'y']"),
        (CLEAN, ", types={'zip': 'integer', 'amount': 'decimal(9, 2)', 'day': 'timestamp'}"),
        (CLEAN, ", filename=true"),
        ("1,2\n3,4\n", ""),
        ("1|x\n3|y\n", ", columns={'a': 'smallint', 'b': 'text'}"),
        ("a,a,A,\n1,2,3,4\n", ""),
        ("a\n1\n\n2\n", ""),
        ("a,b\n", ""),
        ("", ""),
        ("a,b\n1,2\n,\n3,4\n", ""),
        ("a,b\n1,2,\n3,4,\n", ""),
        ("a,b\n1,2\n3\n", ", null_padding=true"),
        ("a,b\n1,NA\n2,-\n3,4\n", ", nullstr=['NA', '-']"),
        ('a,b\n"x\\"y",1\n', ""),
        ("a,b\n'x,y',1\n", ""),
        ("a,b,c\n+1,99999999999999999999,01:02:03\n1,inf,23:00:00\n", ""),
        ("a;b\n1,5;x\n", ", decimal_separator=','"),
        ("a,b\n01/02/2024,1\n", ", dateformat='%m/%d/%Y'"),
        ("a,b\n2024 01 02 3,1\n", ", timestampformat='%Y %m %d %-H'"),
    ],
)
def test_as_in_duckdb(write, reference, text, options):
    path = write(text)
    assert read(path, options) == read(path, options, reference)


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        GERMAN.replace(";1.2", ";1\u00a02"),
        AMERICAN,
        "sep=;\r\n" + GERMAN.replace("\n", "\r\n"),
        "\ufeffOrders,,,,,,,\n,,,,,,,\n" + CLEAN + ",,,,,,,\n",
        "# Exported: today\n# By: Lee, Ann\n" + CLEAN,
        "Who,,,When,,,,\n" + CLEAN,
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", ", ").replace("Lee,  Ann", "Lee, Ann"),
        CLEAN.replace(",", "\t").replace('"Lee\t Ann"', "Lee, Ann").replace("\n", "\r\r"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(write, text):
    assert read(write(text, "saved.csv")) == read(write(CLEAN))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("price\n1,5\n2,25\n", [(1.5,), (2.25,)]),
        ("name\nLee, Ann\nBo\nCy\n", [("Lee, Ann",), ("Bo",), ("Cy",)]),
        ("land,2019,2020\nx,1.5,2\n", [("x", 1.5, 2)]),
        (",name\nr1,x\n", [("r1", "x")]),
        ("shop,n\nx,1\nTotal,2\n", [("x", 1), ("Total", 2)]),
        ('a,b\n"6,040",1\n7,2\n', [(6040, 1), (7, 2)]),
        ("a,b\n1.234,1\n", [(1.234, 1)]),
        ("a,b\n01/02/2024,13/02/2024\n", [(datetime.date(2024, 2, 1), datetime.date(2024, 2, 13))]),
    ],
)
def test_close_calls(write, text, rows):
    assert read(write(text))[1] == rows


def test_a_last_row_that_may_be_totals_is_never_dropped_unasked(write):
    path = write("firm,land,staff\nShell,NL,3\nEni,IT,2\nTotal,,5\n")
    with pytest.raises(errors.InvalidInputException, match=r"line 4 .*skip_totals.*header=true"):
        read(path)
    assert read(path, ", header=true")[1][-1] == ("Total", None, 5)
    assert read(path, ", skip_totals=true")[1] == [("Shell", "NL", 3), ("Eni", "IT", 2)]


def test_types_that_are_asked_for_follow_the_decimal_mark(write):
    path = write("a;b;c;d;e\n1.234,55;1.500;2,5;7;99999999999999999999\n")
    _, rows = read(path, ", types=['decimal(9, 2)', 'int', 'int', 'double']")
    assert rows == [(decimal.Decimal("1234.55"), 1500, 3, 7.0, 1e20)]
    assert read(write("a;b\n7;99999999999999999999\n"), ", types=['double']")[1] == [(7.0, 1e20)]


def test_evidence_may_come_in_the_last_row(write):
    text = "a;b;c\n" + "01/02/2024;1.500;1\n" * 300 + "01/13/2024;2,5;x\n"
    assert read(write(text))[1][0] == (datetime.date(2024, 1, 2), 1500.0, "1")


@pytest.mark.parametrize(
    ("content", "options", "error", "message"),
    [
        (
            "a,b\n01/02/2024,1\n",
            "",
            errors.InvalidInputException,
            "01/02/2024.*dateformat='%d/%m/%Y'",
        ),
        ('a,b\n"1,234",1\n', "", errors.InvalidInputException, "1,234.*decimal_separator"),
        ("a;b\n1.234;1\n", "", errors.InvalidInputException, "1.234.*decimal_separator"),
        ("a,b\n1,2\n3\n4,5\n", "", errors.InvalidInputException, "line 3: .*null_padding"),
        ("a,b\nr1,1,2\nr2,3,4\n", "", errors.InvalidInputException, "line 2: expected 2 fields"),
        ("a,b\n(kg),(m)\n1,2\n3,4\n", "", errors.InvalidInputException, "line 2 .*units"),
        ('a,b\n1,"x\n', "", errors.InvalidInputException, "line 2: a quote is never closed"),
        (b"a,b\n1,caf\xe9\n", "", errors.InvalidInputException, "line 2: .*encoding="),
        ("a,b\n1,2\nx,3\n", ", types={'a': 'int'}", errors.ConversionException, "line 3: 'x'"),
        ("a\nx\n", ", types=['date'], dateformat='%d'", errors.ConversionException, "'x'"),
        ("a\n1\n", ", types={'b': 'int'}", errors.BinderException, '"b"'),
        ("a\n1\n", ", types=['int); select (1']", errors.BinderException, "name of a type"),
        ("a\n1\n", ", heder=true", errors.BinderException, '"header"'),
        ("a\n1\n", ", ignore_errors=true", errors.NotImplementedException, "ignore_errors"),
    ],
)
def test_errors_name_the_cause(write, content, options, error, message):
    with pytest.raises(error, match=message):
        read(write(content), options)


def test_an_ambiguous_column_matters_only_if_it_is_used(write):
    path = write("a,b\n01/02/2024,1\n")
    assert kote.connect().execute(f"select b from '{path}'").fetchall() == [(1,)]


def test_files_are_read_to_common_types_by_name(write, tmp_path):
    write("a,b\n1,1\n", "1.csv")
    write(gzip.compress(b"b;a\nx;2,5\n"), "2.csv.gz")
    assert read(tmp_path / "*.csv*")[1] == [(1.0, "1"), (2.5, "x")]
    write("a\n3\n", "3.csv")
    with pytest.raises(errors.InvalidInputException, match="union_by_name"):
        read(tmp_path / "*.csv*")
    assert read(tmp_path / "*.csv*", ", union_by_name=true")[1][2] == (3.0, None)
    with pytest.raises(errors.IOException, match="no file matches"):
        read(tmp_path / "*.tsv")


def test_encoding(write):
    assert read(write(CLEAN.encode("utf-16"), "wide.csv"), ", encoding='utf-16'") == read(
        write(CLEAN)
    )
