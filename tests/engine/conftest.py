import pytest

from kote import _engine as engine
from tests.engine.plans import SETTINGS, scan_file, scan_memory


@pytest.fixture(params=SETTINGS)
def settings(request):
    return SETTINGS[request.param]


@pytest.fixture(params=engine.cpu_levels())
def cpu_level(request):
    engine.set_cpu_level(request.param)
    yield
    engine.set_cpu_level(engine.cpu_levels()[-1])


@pytest.fixture(params=["memory", "parquet"])
def scan(request, tmp_path):
    """Scans a frame from memory, or from a file of small row groups and pages."""

    def scan_written(frame):
        path = tmp_path / "frame.parquet"
        frame.to_parquet(path, row_group_size=700, data_page_size=500, write_batch_size=90)
        return scan_file(path)

    return scan_memory if request.param == "memory" else scan_written
