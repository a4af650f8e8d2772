"""Edits and tests in a loop, with a dev server in the background."""

import itertools
import time
from pathlib import Path

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.colours import bold, cyan, dim, green, red, yellow
from tailtower.demo.desk import Desk
from tailtower.demo.projects.storefront import COUPONS, FILES, LINE_TAX, OLD_ROUNDING, TESTS, TOTAL
from tailtower.demo.stage import Scene, Stage

FIRST_TEST = 'test("an empty cart'
REQUESTS = (
    ("GET", "/cart", 200), ("GET", "/api/cart", 200), ("POST", "/api/cart/coupon", 200), ("GET", "/checkout", 200),
    ("GET", "/api/shipping/rates", 304), ("POST", "/api/cart/coupon", 422), ("POST", "/api/checkout/quote", 200),
)  # fmt: skip


def scene(stage: Stage) -> Scene:
    folder = stage.workspace("storefront", "fix/checkout-totals")
    log = stage.enter(ClaudeLog(stage.home, folder, mode="acceptEdits", branch="fix/checkout-totals", at=stage.now))
    log.attach()
    # As if it had been at work for a while.
    log.context = 212_000
    for round_number in itertools.count():
        desk = Desk(log, FILES)
        log.prompt("Some checkouts are a cent off from what the payment provider charges. Find out why and fix it.")
        if not round_number:
            log.title("Fix checkout totals")
            yield 2
            log.say("I'll start the dev server first, so that I can try the real checkout as I go.")
            stage.start(_dev_server(stage, log.start_job("pnpm dev", "Start the dev server")[1]))
        yield from _fix_rounding(desk)
        yield 7
        log.prompt("Nice. Support also says that coupons stop working on their last day. Can you look?")
        yield from _fix_expiry(desk)
        yield 9
        if log.context > 390_000:
            log.compact()


def _fix_rounding(desk: Desk) -> Scene:
    log = desk.log
    todos = ["Reproduce the one-cent gap", "Round tax once per order", "Cover coupons", "Check the types"]
    yield from desk.think("An error of exactly one cent smells like rounding. Let me see where amounts get rounded.")
    log.todos(todos, 0)
    yield from desk.search(
        r"Math\.round",
        f"{TOTAL}:22:    .map((line) => Math.round(line.price * line.quantity * cart.taxRate))\n"
        f'{COUPONS}:17:  if (coupon.kind === "percent") return Math.round((subtotal * coupon.value) / 100);',
    )
    yield from desk.read(TOTAL)
    yield from desk.think(
        "Tax is rounded line by line, while the provider rounds once for the order. Three lines of 4.99 at 8.25% "
        "give 41 + 41 + 41 = 123 cents here, but 1497 × 0.0825 = 123.5 rounds to 124 there. A test should show it."
    )
    log.say("Tax is rounded **per line**, but the provider rounds **per order**. I'll pin that down with a test.")
    yield from _add_test(desk, "rounds tax once per order", "cart([line(499), line(499), line(499)])", 1621)
    yield from _test(desk, 23, ("rounds tax once per order", 1621, 1620))
    log.todos(todos, 1)
    log.say("Reproduced: 1620 instead of 1621. The coupon is also taken off after tax, so I'll fix both together.")
    yield from desk.edit(
        TOTAL,
        LINE_TAX,
        "  const taxable = subtotal - discountFor(cart.coupon, subtotal);\n"
        "  // Rounded once for the order, as the payment provider does.\n"
        "  return taxable + Math.round(taxable * cart.taxRate);",
    )
    yield from desk.remove(OLD_ROUNDING, "Remove the unused per-line rounding")
    log.todos(todos, 2)
    yield from _add_test(desk, "never goes below zero", "cart([line(300)], fixed(500))", 0)
    yield from _test(desk, 24, ("never goes below zero", 0, -216))
    yield from desk.think("A 5.00 coupon on a 3.00 cart makes the total negative. The discount needs a cap.")
    yield from desk.edit(COUPONS, "  return coupon.amount;", "  return Math.min(coupon.amount, subtotal);")
    yield from desk.edit(COUPONS, "  return coupon.value;", "  return Math.min(coupon.value, subtotal);")
    yield from _test(desk, 25)
    log.todos(todos, 3)
    yield from desk.run("pnpm tsc --noEmit", "Check the types", "", 5)
    log.todos(todos, 4)
    yield from desk.answer("""\
Totals now match the provider to the cent. There were three faults:

| Cart | Before | Now | Cause |
|---|--:|--:|---|
| 3 × $4.99 | $16.20 | **$16.21** | Tax was rounded per line |
| $40.00 with 10% off | $39.30 | **$38.97** | Tax was charged on the discount |
| $3.00 with a $5.00 coupon | −$1.75 | **$0.00** | The discount had no cap |

The order is now discount, then tax, then one rounding:

```ts
const taxable = subtotal - discountFor(cart.coupon, subtotal);
return taxable + Math.round(taxable * cart.taxRate);
```

All 25 cart tests pass. Past orders with a coupon were **overcharged**, so you may want to refund those.""")


def _fix_expiry(desk: Desk) -> Scene:
    log = desk.log
    todos = ["Reproduce the early expiry", "Compare days in the shop's time zone", "Run the checkout tests"]
    yield 2
    log.todos(todos, 0)
    yield from desk.read(COUPONS)
    yield from desk.think(
        "A date with no time parses as midnight UTC, so a coupon dies as its last day begins, and in Chicago "
        "on the evening before. Comparing calendar days in the shop's time zone avoids clock times altogether."
    )
    yield from _add_test(desk, "honours a coupon on its last day", "cart([line(4000)], percent(10, today()))", 3897)
    yield from _test(desk, 25, ("honours a coupon on its last day", 3897, 4330))
    log.todos(todos, 1)
    log.say("`new Date(coupon.lastDay)` is midnight UTC at the *start* of that day. I'll compare calendar days.")
    yield from desk.edit(
        COUPONS,
        "  return new Date(coupon.lastDay) < new Date();",
        '  const today = new Date().toLocaleDateString("en-CA", { timeZone: coupon.shop.timeZone });\n'
        "  return coupon.lastDay < today;",
    )
    yield from _test(desk, 26)
    log.todos(todos, 2)
    flows = ("pays by card", "applies a coupon", "refuses an expired coupon", "keeps the cart after a reload")
    lines = "".join(f"  {green('✓')} checkout › {flow} {dim(f'({len(flow) / 9:.1f}s)')}\n" for flow in flows)
    output = f"Running 4 tests using 2 workers\n\n{lines}\n  {green('4 passed')} {dim('(11.2s)')}"
    yield from desk.run("pnpm playwright test checkout", "Run the checkout flow in a browser", output, 12)
    log.todos(todos, 3)
    yield from desk.answer("""\
Coupons now work until midnight **in the shop's time zone** on their last day.

- `isExpired` read `lastDay` as midnight UTC, which is 6 pm on the day before in Chicago.
- It now compares calendar days, so daylight saving cannot shift it.
- The 26 cart tests and the 4 browser tests pass.""")


def _add_test(desk: Desk, name: str, cart: str, cents: int) -> Scene:
    test = f'test("{name}", () => {{\n  expect(total({cart})).toBe({cents});\n}});\n\n'
    yield from desk.edit(TESTS, FIRST_TEST, test + FIRST_TEST)


def _test(desk: Desk, passed: int, failure: tuple[str, int, int] | None = None) -> Scene:
    lines = [
        f"{bold(cyan(' RUN '))} {dim('src/cart')}",
        "",
        f" {green('✓')} src/cart/shipping.test.ts {dim('(14 tests) 11ms')}",
    ]
    summary = bold(green(f"{passed} passed"))
    if failure:
        name, expected, received = failure
        summary = f"{bold(red('1 failed'))} | {summary}"
        lines += [
            f" {red('✗')} {TESTS} > {name}",
            "",
            red(f"AssertionError: expected {received} to be {expected}"),
            green(f"  Expected  {expected}"),
            red(f"  Received  {received}"),
        ]
    else:
        lines.append(f" {green('✓')} {TESTS} {dim(f'({passed - 14} tests) 8ms')}")
    lines += ["", f"{dim('    Tests')}  {summary}", f"{dim(' Duration')}  3.41s"]
    yield from desk.run("pnpm test src/cart", "Run the cart tests", "\n".join(lines), 4, exit_code=int(bool(failure)))


def _dev_server(stage: Stage, output: Path) -> Scene:
    output.write_bytes(f"{bold(green('storefront'))} ready in {bold(412)} ms\n\n".encode())
    for count, (method, route, status) in enumerate(itertools.cycle(REQUESTS)):
        yield 1.2 + count % 3 * 0.7
        clock = time.strftime("%H:%M:%S", time.localtime(stage.now))
        code = (yellow if status >= 400 else green)(status)
        with output.open("ab") as file:
            file.write(
                f"{dim(clock)} {cyan(method.ljust(4))} {route} {code} {dim(f'{7 + count * 13 % 41}ms')}\n".encode()
            )
