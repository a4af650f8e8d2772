"""Works in the same folder as the checkout agent, and collides with it on a file."""

from tailtower.demo.desk import Desk
from tailtower.demo.dsh_log import DshLog
from tailtower.demo.projects.storefront import COUPONS
from tailtower.demo.stage import Scene, Stage

FUNCTION = "export function discountFor"
GUIDE = "# Coupons\n\nA coupon takes a percentage or a fixed amount off the subtotal.\nAmounts are in cents.\n"


def scene(stage: Stage) -> Scene:
    folder = stage.workspace("storefront", "fix/checkout-totals")
    log = stage.enter(DshLog(stage.home, folder, at=stage.now)).attach()
    desk = Desk(log)
    log.prompt("Explain how coupons work, in the code and in a short guide.")
    log.title("Document coupons")
    yield from desk.read(COUPONS)
    yield from desk.think("Nothing says which unit a discount is in. That belongs on the function itself.")
    yield from desk.edit(COUPONS, FUNCTION, f"/** What a coupon takes off, in cents. */\n{FUNCTION}")
    yield from desk.create("docs/coupons.md", GUIDE)
    yield from desk.answer("`discountFor` names its unit now, and `docs/coupons.md` explains both kinds of coupon.")
