"""A web shop, whose totals are a cent off."""

TOTAL, COUPONS, TESTS = "src/cart/total.ts", "src/cart/coupons.ts", "src/cart/total.test.ts"
OLD_ROUNDING = "src/cart/line-tax.ts"
LINE_TAX = """\
  const tax = cart.lines
    .map((line) => Math.round(line.price * line.quantity * cart.taxRate))
    .reduce((sum, cents) => sum + cents, 0);
  return subtotal + tax - discountFor(cart.coupon, subtotal);"""
FILES = {
    TOTAL: f"""\
import {{ discountFor }} from "./coupons";
import {{ shippingFor }} from "./shipping";
import type {{ Cart, Cents, Quote }} from "./types";

const DOLLARS = new Intl.NumberFormat("en-US", {{ style: "currency", currency: "USD" }});

/** What the shopper sees before paying. */
export function quote(cart: Cart): Quote {{
  const goods = total(cart);
  const shipping = shippingFor(goods);
  return {{ goods, shipping, label: format(goods + shipping) }};
}}

export function format(amount: Cents): string {{
  return DOLLARS.format(amount / 100);
}}

/** The goods with tax, in whole cents. */
export function total(cart: Cart): Cents {{
  const subtotal = cart.lines.reduce((sum, line) => sum + line.price * line.quantity, 0);
{LINE_TAX}
}}
""",
    COUPONS: """\
import { db } from "../db";
import type { Cents, Coupon } from "./types";

const CODE = /^[A-Z0-9]{4,16}$/;

export async function findCoupon(typed: string): Promise<Coupon | undefined> {
  const code = typed.trim().toUpperCase();
  if (!CODE.test(code)) return undefined;
  return db.coupons.findFirst({ where: { code }, include: { shop: true } });
}

/**
 * A percent coupon scales with the cart. A fixed one does not.
 */
export function discountFor(coupon: Coupon | undefined, subtotal: Cents): Cents {
  if (!coupon || isExpired(coupon)) return 0;
  if (coupon.kind === "percent") return Math.round((subtotal * coupon.value) / 100);
  return coupon.value;
}

function isExpired(coupon: Coupon): boolean {
  return new Date(coupon.lastDay) < new Date();
}
""",
    TESTS: """\
import { expect, test } from "vitest";
import { cart, fixed, line, percent, today } from "./fixtures";
import { format, quote, total } from "./total";

test("adds tax to a single line", () => {
  expect(total(cart([line(2000)]))).toBe(2165);
});

test("an empty cart costs nothing", () => {
  expect(total(cart([]))).toBe(0);
});

test("ships for free from fifty dollars", () => {
  expect(quote(cart([line(5000)]))).toMatchObject({ shipping: 0 });
});

test.each([
  [0, "$0.00"],
  [1621, "$16.21"],
])("formats %i cents", (cents, label) => {
  expect(format(cents)).toBe(label);
});
""",
    OLD_ROUNDING: "export const lineTax = (cents: number, rate: number) => cents * rate;\n",
    "src/cart/shipping.ts": "export const shippingFor = (goods: number) => (goods >= 5000 ? 0 : 599);\n",
    "src/cart/types.ts": """\
export type Cents = number;
export type Line = { sku: string; price: Cents; quantity: number };
export type Coupon = { kind: "percent" | "fixed"; value: number; lastDay: string; shop: { timeZone: string } };
export type Cart = { lines: Line[]; taxRate: number; coupon?: Coupon };
export type Quote = { goods: Cents; shipping: Cents; label: string };
""",
    "src/checkout/PayButton.tsx": """\
export function PayButton({ label, onPay }: { label: string; onPay: () => void }) {
  return <button onClick={onPay}>Pay {label}</button>;
}
""",
    "src/db.ts": 'import { PrismaClient } from "@prisma/client";\n\nexport const db = new PrismaClient();\n',
    "public/theme.css": ":root {\n  --brand: #0a7d5a;\n}\n",
    "package.json": '{\n  "name": "storefront",\n  "scripts": { "dev": "vite", "test": "vitest run" }\n}\n',
    "tsconfig.json": '{\n  "compilerOptions": { "strict": true, "jsx": "react-jsx" }\n}\n',
    "README.md": "# Storefront\n\nThe cart and the checkout. Start it with `pnpm dev`.\n",
    ".gitignore": "node_modules\ndist\n",
}
