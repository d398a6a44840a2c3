import json
import re

import pytest

# The process gives itself a little address space beyond what it has, and tries each call.
PROGRAM = """
import json, re, resource, sys, numpy, kote, kote.pandas as pd
from kote.pandas.face.state import is_lazy
kote.options.threads = 1
numbers = kote.sql("from range(2000000000) t(n)").df()
some = kote.sql("select n::double x, n from range(20000000) t(n)").df()
connection = kote.connect()
len(connection.sql("from range(9)").fetchall()), numbers.head().sum()
used = int(re.search(r"VmSize:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(resource.RLIMIT_AS, (used + 500_000_000,) * 2)
outcomes = {}
for code in json.loads(sys.argv[1]):
    try:
        outcomes[code] = repr(eval(code))
    except MemoryError as error:
        outcomes[code] = str(error)
print(json.dumps(outcomes))
"""
OUTCOMES = {
    "numbers.to_numpy()": r"DataFrame.to_numpy needs at least 16.0 GB for 2,000,000,000 rows.*parq",
    "numbers.sort_values('n').n.values": r"Series.values needs at least 32.0 GB",
    "numbers.kurt(axis=1)": r"DataFrame.kurt needs .* GB .* pandas runs this call",
    "numbers[numbers.n > 5].n.to_numpy()": r"Series.to_numpy ran out of memory: .* [MG]B.*parquet",
    "some.to_dict('list')": r"DataFrame.to_dict needs at least .* for 20,000,000 rows",
    "is_lazy(numbers), is_lazy(some), len(numbers[numbers.n < 3])": r"\(True, True, 3\)",
    "connection.execute('from range(9000000)').fetchall()": r"fetchall\(\) needs .*fetchmany",
    "connection.fetchmany(2)": r"\[\(0,\), \(1,\)\]",
    "connection.sql('from range(2000000000)').to_arrow_table()": r"to_arrow_table\(\) needs",
    "connection.sql('from range(2000000000)').fetchnumpy()": r"fetchnumpy\(\) needs at least 16",
    "len(connection.sql('from range(2000000)').fetchall())": "2000000",
    "len(connection.sql('from range(200000000) where range % 999999 = 0').fetchall())": "201",
    "some.x.to_numpy().shape": r"\(20000000,\)",
    # Last, because it uses up the address space, and the heap keeps that.
    "connection.sql('''select repeat('x', range // 2000) || range from range(2000000)''')"
    ".fetchall()": r"fetchall\(\) (needs more than|ran out).*fetchmany",
}


@pytest.fixture(scope="module")
def outcomes(python):
    return json.loads(python(PROGRAM, json.dumps(list(OUTCOMES))).stdout)


@pytest.mark.parametrize("code", OUTCOMES)
def test_what_cannot_fit_is_refused_and_the_rest_is_not(code, outcomes):
    assert re.search(OUTCOMES[code], outcomes[code]), outcomes[code]
