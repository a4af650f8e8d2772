import pytest

from tests.support.service import managed


@pytest.fixture
def manager(tmp_path, monkeypatch):
    with managed(tmp_path / "manager", monkeypatch) as manager:
        yield manager
