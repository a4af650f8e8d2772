import { effect } from "@preact/signals";
import { catalog } from "../state/catalog.ts";

function countIcon(count: number): string {
  const text = count > 9 ? "9+" : count;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
    <rect width="32" height="32" rx="7" fill="#ffb62e"/>
    <text x="16" y="25" text-anchor="middle" font-family="sans-serif" font-size="25" font-weight="700">${text}</text>
  </svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

/** Keeps the number of waits in the tab's title and icon. */
export function countInTab(): void {
  const icon = document.querySelector<HTMLLinkElement>("link[rel=icon]");
  const usual = icon?.href ?? "";
  effect(() => {
    const count = catalog.waiting.value;
    document.title = count ? `(${count}) tailtower` : "tailtower";
    if (icon) icon.href = count ? countIcon(count) : usual;
  });
}
