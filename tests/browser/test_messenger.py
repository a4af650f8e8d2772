import contextlib
import re

import pytest
from playwright.sync_api import expect

from tailtower.config.folders import config_path, read_token_path
from tests.browser.test_looks import LEAST_CONTRAST, THEMES, VIOLATIONS, WITH_TEXT, add_axe, choose
from tests.chat.messenger.scripted import KEY, Scripted
from tests.chat.serving import serving
from tests.chat.stand_ins.telegram import Telegram
from tests.support import fakes
from tests.support.server import Served

pytestmark = pytest.mark.browser

COMPOSING_ENTER = """(box) =>
  box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", isComposing: true, bubbles: true }))"""
PRESS_AT_ONCE = """() => new MutationObserver((_, watch) => {
  const button = document.querySelector(".proposal .primary");
  if (button) (watch.disconnect(), button.click());
}).observe(document.body, { childList: true, subtree: true })"""

TYPE_AND_SAVE_AT_ONCE = """([field, text]) => {
  field.focus();
  document.execCommand("insertText", false, text);
  field.form.requestSubmit();
}"""


@pytest.fixture
def phone(page):
    page.add_init_script(WITH_TEXT)
    with Telegram() as stand_in:
        yield stand_in


def looks_right(page):
    add_axe(page)
    for theme in THEMES:
        choose(page, "theme", theme)
        ratio, html = page.evaluate(LEAST_CONTRAST)
        assert ratio >= 4.5, (theme, html)
    assert page.evaluate(VIOLATIONS) == []


def test_a_conversation_goes_on_between_the_phone_and_the_page(home, page, phone):
    with serving(home, phone) as server:
        fake = fakes.Fake(server, "title Fix the total\nsay <b>Done</b> **now**")
        fake.expect(state="ready")
        page.goto(server.url)
        page.get_by_role("link", name="Messenger").click()
        expect(page.get_by_role("list", name="Links")).to_have_text("Telegram · Connected")
        phone.ask(f"use {fake.id}")
        expect(page.locator(".chat-entry.mine")).to_contain_text("Telegram")
        expect(page.locator(".current-session")).to_contain_text("Fix the total")

        box = page.get_by_role("textbox", name="Message")
        box.fill("rea")
        box.evaluate(COMPOSING_ENTER)
        box.press("d")
        box.press("Enter")
        expect(page.locator("[data-voice=worker]").last).to_contain_text("<b>Done</b> now")
        expect(page.locator(".chat-bubble")).to_have_text([re.compile("use "), "read"])

        page.evaluate(PRESS_AT_ONCE)
        phone.ask("end", "Confirm this")
        card = page.get_by_role("region", name="Confirm this?")
        expect(card).to_contain_text("had just appeared")
        looks_right(page)
        card.get_by_role("button", name="Cancel").click()
        expect(page.locator(".chat-entry").last).to_contain_text("Cancelled")
        fake.expect(state="ready")
        box.fill("end")
        box.press("Enter")
        card.get_by_role("button", name="Confirm").click()
        fake.expect(lambda session: session["state"] != "ready")
        expect(card).to_have_count(0)

        reader = page.context.new_page()
        reader.goto(f"{server.address}/messenger#token={read_token_path().read_text().strip()}")
        expect(reader.get_by_role("heading", name="Chat needs control rights")).to_be_visible()
        expect(reader.locator(".chat-entry")).to_have_count(0)


def test_chat_is_set_up_from_nothing(home, page, phone):
    with Served(*fakes.CONTROL) as server:
        page.goto(f"{server.address}/messenger#token={server.token}")
        page.get_by_role("link", name="Set it up").click()
        section = page.locator("details", has_text="@BotFather")
        section.locator("summary").click()
        token, address = section.get_by_label("Bot token", exact=True), section.get_by_label("API address")
        token.fill(phone.credentials()["token"])
        address.fill(phone.url)
        address.press("Enter")
        expect(section.locator("summary")).to_contain_text("Connected")
        expect(token).to_have_value("")

        page.get_by_role("button", name="Get a pairing code").click()
        phone.ask(page.locator(".offer code").inner_text(), "Paired")
        expect(page.locator(".offer")).to_have_count(0)
        section.get_by_role("button", name="Send a test message").click()
        phone.expect("test message")

        address.fill("http://127.0.0.1:1")
        address.press("Enter")
        expect(section.get_by_role("alert")).to_contain_text("enter token again")
        with config_path().open("a", encoding="utf-8") as file:
            file.write('allow = ["7"]\n')
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(section.locator(".waiting-edits dd")).to_have_text("7")
        looks_right(page)
        section.get_by_role("button", name="Apply these edits").click()
        expect(section.get_by_label("Allowed senders")).to_have_value("7")

        # By key: the button has just moved, and may drop a click.
        expect(revoke := page.get_by_role("button", name="Revoke")).to_be_enabled()
        revoke.press("Enter")
        expect(page.locator(".paired")).to_have_count(0)
        phone.ask("list", "no access")


def test_a_form_saves_what_was_typed_in_the_same_frame(page):
    with Served(*fakes.CONTROL) as server:
        page.goto(f"{server.address}/messenger/settings#token={server.token}")
        section = page.locator("details", has_text="Messenger model")
        section.locator("summary").click()
        section.get_by_label("Base address").fill("http://127.0.0.1:1")
        expect(section.get_by_role("button", name="Save")).to_be_enabled()
        page.evaluate(TYPE_AND_SAVE_AT_ONCE, [section.get_by_label("Model", exact=True).element_handle(), "small"])
        expect(section.get_by_role("status")).to_have_text("Saved and applied.")
        assert 'model = "small"' in config_path().read_text(encoding="utf-8")


def test_a_model_alone_is_enough(home, page):
    with contextlib.closing(Scripted()) as model, Served(*fakes.CONTROL) as server:
        model.will("OK", "Nobody **needs** you.")
        page.goto(f"{server.address}/messenger/settings#token={server.token}")
        section = page.locator("details", has_text="Messenger model")
        section.locator("summary").click()
        for label, value in (("Model", "small"), ("Base address", model.url), ("API key", KEY)):
            section.get_by_label(label, exact=True).fill(value)
        section.get_by_role("button", name="Test the model").click()
        expect(section.get_by_role("status")).to_have_text("small answered.", timeout=60_000)
        section.get_by_role("button", name="Save").click()
        expect(section.get_by_role("status")).to_have_text("Saved and applied.")
        page.get_by_role("link", name="Conversation").click()
        page.get_by_role("textbox", name="Message").fill("Who needs me?")
        page.keyboard.press("Enter")
        expect(page.locator("[data-voice=messenger]")).to_have_text(re.compile(r"^Messenger\s*Nobody needs you.$"))
