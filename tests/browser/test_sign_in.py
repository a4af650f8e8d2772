import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def expect_signed_in(page):
    expect(page.get_by_role("heading", name="Fix the checkout total")).to_be_visible()
    assert "#" not in page.url


def test_a_token_in_the_address_is_kept_and_a_bad_one_does_not_replace_it(log, server, page):
    page.goto(server.url)
    expect_signed_in(page)
    page.goto(f"{server.address}/board#token=wrong")
    expect_signed_in(page)


def test_a_code_works_once(log, server, page):
    address = f"{server.address}/#code={server.client.post('/api/sign-in-codes', json={}).json()['code']}"
    page.goto(address)
    expect_signed_in(page)
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(address)
    expect(page.get_by_text("That was not accepted")).to_be_visible()


@pytest.mark.parametrize("pasted", ["  {token} ", "{url}/#token={token}"])
def test_the_paste_box_signs_in_every_tab(pasted, log, server, context, page):
    other = context.new_page()
    for tab in (other, page):
        tab.goto(server.address)
        expect(tab.get_by_text("tailtower open")).to_be_visible()
    box = page.get_by_label("Or paste the token")
    for wrong in ("wrong", "不对"):
        box.fill(wrong)
        box.press("Enter")
        expect(page.get_by_text("That was not accepted")).to_be_visible()
    box.fill(pasted.format(url=server.address, token=server.token))
    box.press("Enter")
    expect_signed_in(page)
    expect_signed_in(other)


def test_a_kept_token_that_is_refused_gives_the_paste_box(server, page):
    page.add_init_script("localStorage.setItem('tailtower.token', 'outdated')")
    page.goto(server.address)
    expect(page.get_by_label("Or paste the token")).to_be_visible()
