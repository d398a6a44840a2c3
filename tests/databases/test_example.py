import runpy
import tarfile
from pathlib import Path

import numpy as np
import pandas
import pyarrow as pa

EXAMPLE = Path(__file__).parents[2] / "examples" / "three_sources.py"


def test_three_sources_in_one_chain(nginx, postgresql, tmp_path, monkeypatch, capsys):
    draw, towns = np.random.default_rng(3), [f"town {n}" for n in range(20)]
    houses = {
        "town": draw.choice(towns, 3000),
        "type": draw.choice(["flat", "terraced", "detached"], 3000),
        "price": draw.integers(50_000, 900_000, 3000),
    }
    pandas.DataFrame(houses).to_parquet(nginx.root / "three_sources.parquet")
    with tarfile.open(tmp_path / "crm.tar", "w") as tar:
        for part in range(3):
            users = {"user_id": np.arange(100) + 100 * part, "town": draw.choice(towns, 100)}
            pandas.DataFrame(users).to_csv(tmp_path / "part.csv", index=False)
            tar.add(tmp_path / "part.csv", f"users_{part}.csv")
    orders = {"user_id": draw.integers(0, 320, 2000), "amount": draw.normal(30, 20, 2000)}
    postgresql.put("orders", pa.table(orders))

    sources = [f"{nginx.url}/three_sources.parquet", str(tmp_path / "crm.tar"), postgresql.url]
    monkeypatch.setattr("sys.argv", [str(EXAMPLE), *sources])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    printed = capsys.readouterr().out
    assert "terraced" in printed
    assert "pandas: 0 fallbacks" in printed
    assert printed.endswith("pandas gives the same answer.\n")
