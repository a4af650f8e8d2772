import pytest

from tests.support.fakes import Fake


@pytest.mark.server
def test_a_word_is_answered(serve, phone):
    Fake(serve(), "hello").expect(state="ready")
    assert "hello" in phone.ask("list", "Ready").text
