import pytest

from tailtower.config.folders import config_path


@pytest.fixture
def save():
    """Writes the config file in place, as a simple editor does."""

    def write(text):
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_bytes(text if isinstance(text, bytes) else text.encode())
        return config_path()

    return write
