"""Draws the web app's icons from the logo: `uv run python -m scripts.icons`."""

from tests.browser.chromium import browser_context
from tests.needs import ROOT

SOURCE = ROOT / "web" / "src"
# Size, and the logo's share of a full square, from which a system cuts its own shape: at the least a circle of 80%.
ICONS = {"any-192": (192, None), "any-512": (512, None), "maskable-512": (512, 0.72), "apple-180": (180, 0.86)}
PAGE = """<body style="margin: 0; height: 100vh; display: grid; place-items: center; background: {ground}">
<style>svg {{ display: block; width: {share:.0%} }}</style>{logo}"""


def main() -> None:
    logo = (SOURCE / "icon.svg").read_text("utf-8")
    with browser_context() as context:
        page = context.new_page()
        for name, (size, share) in ICONS.items():
            page.set_viewport_size({"width": size, "height": size})
            page.set_content(PAGE.format(ground="#08100b" if share else "none", share=share or 1, logo=logo))
            page.screenshot(path=SOURCE / "webapp" / "icons" / f"{name}.png", omit_background=True)


if __name__ == "__main__":
    main()
