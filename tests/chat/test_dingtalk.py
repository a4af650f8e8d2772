import pytest

from tests.chat.stand_ins.dingtalk import DingTalk
from tests.chat.stand_ins.feishu import Feishu
from tests.support.fakes import Fake


@pytest.fixture(params=[DingTalk, Feishu])
def phone(request):
    with request.param() as stand_in:
        yield stand_in


@pytest.mark.server
def test_a_word_is_answered(serve, phone):
    Fake(serve(), "hello").expect(state="ready")
    assert "hello" in phone.ask("list", "Ready").text
    print(phone.sent[-1].wire)
