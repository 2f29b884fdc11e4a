import pytest

from shortexp.datasets import data_home


@pytest.fixture(scope="session")
def need_data():
    """Return the path of a data file, or skip: a test never downloads."""

    def need(name):
        path = data_home() / name
        if not path.exists():
            pytest.skip(f"{name} is not in SHORTEXP_DATA")
        return path

    return need


@pytest.fixture(autouse=True)
def no_switches(monkeypatch):
    for name in ("RECOMPUTE", "PUBLISH", "STRICT"):
        monkeypatch.delenv(f"SHORTEXP_{name}", raising=False)
