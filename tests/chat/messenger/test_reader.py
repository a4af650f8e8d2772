import pytest

from tailtower.chat.messenger import reader
from tailtower.chat.notify.letters import Letters
from tests.rig.script import OVERLOADED
from tests.support.server import wait_until

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
GERMAN = f"Ich habe den Fehler behoben, und der Schlüssel ist {SECRET} für alle."


def test_a_translation_stands_below_the_original(desk, phone, model):
    model.will("I fixed the fault.")
    sent = phone.ask(f"read {desk.logged('aaaa1111', GERMAN)}", r"(?s)behoben.*translation \(English\).*I fixed")
    assert sent.screen.lines[-1].quoted
    phone.ask("read aaaa1111", "I fixed")
    assert len(model.requests) == 1
    assert "into English" in model.told()
    assert SECRET[4:12] not in model.told()


@pytest.mark.parametrize("failure", [OVERLOADED, ""])
def test_the_original_stands_alone_if_that_fails(desk, phone, model, failure):
    model.will(failure)
    assert "translation" not in phone.ask(f"read {desk.logged('aaaa1111', GERMAN)}", "behoben").text
    phone.ask("help", "the sessions")
    assert (len(model.requests), len(phone.sent)) == (1, 2)


def test_a_slow_translation_follows(desk, phone, model, monkeypatch):
    monkeypatch.setattr(reader, "HOLD_SECONDS", 0.05)
    assert "translation" not in phone.ask(f"read {desk.logged('aaaa1111', GERMAN)}", "behoben").text
    wait_until(lambda: model.waiting)
    phone.ask("help", "the sessions")
    model.will("I fixed the fault.")
    phone.expect("(?s)aaaa1111.*translation.*I fixed")


def test_a_reply_in_the_messengers_language_costs_no_call(desk, phone, model):
    desk.change(language="de")
    code = "\n\n```py\n# This is the part of the code that was wrong, and it is now fixed for all of them\n```"
    phone.ask(f"read {desk.logged('aaaa1111', 'Der Fehler ist behoben.' + code)}", "behoben")
    assert model.paths == []


@pytest.mark.parametrize(("answers", "seconds"), [(["I fixed the fault."], 60), ([], 0.05)])
def test_a_notification_has_the_translation_or_leaves_without(desk, model, monkeypatch, answers, seconds):
    monkeypatch.setattr(reader, "LAST_CHANCE_SECONDS", seconds)
    model.will(*answers)
    letters = Letters(desk.chat.office, desk.chat.reception.looking, one_way=False)
    message = desk.run(letters.single(desk.session(desk.logged("aaaa1111", "Der Fehler ist behoben.")), False))
    assert [block.markdown for block in message.blocks[1:]] == ["Der Fehler ist behoben.", *answers]
