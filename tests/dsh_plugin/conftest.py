from tests.rig.fixtures import pytest_runtest_makereport, rig

__all__ = ["pytest_runtest_makereport", "rig"]
