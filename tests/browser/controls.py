"""The composer and the actions, as a person uses them."""

import pytest

from tests.browser.test_looks import VIOLATIONS, WITH_TEXT, add_axe

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
HAND_OVER = """(box, [how, name, type, data]) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name, { type }));
  const options = { bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files };
  box.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, options));
}"""


class Controls:
    def __init__(self, page):
        self.page, self.composer = page, page.locator(".composer")
        self.box = page.get_by_role("textbox", name="Message", exact=True)
        self.receipt, self.problem = self.composer.get_by_role("status"), self.composer.get_by_role("alert")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str))

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def act(self, name):
        self.page.keyboard.press("Alt+s")
        self.page.get_by_role("dialog", name="Actions").get_by_role("button", name=name).click()

    def hand_over(self, how, name, kind="image/png"):
        self.box.evaluate(HAND_OVER, [how, name, kind, PIXEL])

    def passes_axe(self):
        add_axe(self.page)
        assert self.page.evaluate(VIOLATIONS) == []


@pytest.fixture
def controls(page):
    page.add_init_script(WITH_TEXT)
    return Controls(page)
