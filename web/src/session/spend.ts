import type { Tokens } from "../api/types.ts";
import { words } from "../words/index.ts";
import { dollars } from "../words/numbers.ts";

export const TOKEN_KINDS: (keyof Tokens)[] = ["input", "output", "cache_read", "cache_write"];
export const NOTHING = "–";

export const totalTokens = (tokens: Tokens) => TOKEN_KINDS.reduce((sum, kind) => sum + tokens[kind], 0);

/** A sum that leaves out unpriced tokens says so, and no price at all is never shown as zero. */
export function costWords(usd: number | null, unpricedTokens: number): string {
  if (!unpricedTokens) return usd === null ? NOTHING : dollars(usd);
  return usd ? `${dollars(usd)} + ${words().unpriced}` : words().unpriced;
}
