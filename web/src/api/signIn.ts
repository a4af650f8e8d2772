import { batch, computed, signal } from "@preact/signals";
import { deviceName } from "../devices/name.ts";
import { api, controlToken, failedWith, type Pairing, pairing, token } from "./client.ts";

const KEY = "tailtower.token";
const PAIRING_KEY = "tailtower.pairing";
const CONTROL_KEY = "tailtower.control";

/** Whether the page came by the public URL. */
export const FROM_OUTSIDE = !["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);

export const signingIn = signal(true);
export const signInProblem = signal<"refused" | "spent" | "unreachable" | null>(null);
/** The server no longer knows this browser's pairing. */
export const revoked = computed(() => pairing.value !== null && token.value === null);

const refused = (error: unknown) => failedWith(error, 401) || failedWith(error, 403);

/**
 * Takes a token, a pairing code, or an address with `#token=`, `#code=` or `#pair=`. One that is refused never replaces
 * one that works.
 */
export async function signIn(pasted: string): Promise<void> {
  const text = pasted.trim();
  const fragment = new URLSearchParams(text.split("#")[1] ?? "");
  const kind = (["pair", "code", "token"] as const).find((name) => fragment.has(name));
  const given = kind ? (fragment.get(kind) ?? "") : text;
  const refusal = kind === "pair" ? "spent" : "refused";
  signInProblem.value = /^[!-~]+$/.test(given) ? null : refusal;
  if (signInProblem.value) return;
  try {
    if (kind === "pair") await pair(given);
    else if (kind === "code") await adopt((await api.signIn(given)).token);
    else if (kind === "token") await adopt(given);
    // A bare pairing code looks like a token.
    else await adopt(given).catch((error) => (refused(error) ? pair(given) : Promise.reject(error)));
  } catch (error) {
    signInProblem.value = refused(error) ? refusal : "unreachable";
  }
}

/** A paired browser keeps no read token, which would let it in after it is revoked. */
export async function pair(code: string): Promise<void> {
  const former = pairing.peek();
  const { token, browser } = await api.pair(code, deviceName(navigator));
  const kept: Pairing = { token, id: browser.id, control: browser.control };
  localStorage.setItem(PAIRING_KEY, JSON.stringify(kept));
  localStorage.removeItem(KEY);
  loadKept();
  // One with control is left for a person to revoke, since that ends the pairings made from it too.
  if (former && !former.control) api.revokeOwn(former).catch(() => {});
}

/** Takes the pairing out of this browser, as when it revokes itself. */
export function unpair(): void {
  localStorage.removeItem(PAIRING_KEY);
  controlToken.value = null;
  loadKept();
}

/** Of the server's own tokens, only the read token goes into localStorage. Any other stays with this tab. */
async function adopt(offered: string): Promise<void> {
  // A shut privacy door answers only those who got past the token check.
  const unlessShut = (error: unknown) => (failedWith(error, 503) ? undefined : Promise.reject(error));
  const read = await api.readToken(offered).catch(unlessShut);
  const paired = pairing.peek()?.token;
  const staysPaired = paired && !refused(await api.infoFor(paired).catch((error) => error));
  batch(() => {
    if (!staysPaired) {
      localStorage.removeItem(PAIRING_KEY);
      pairing.value = null;
      if (read) localStorage.setItem(KEY, read.token);
    }
    if (read?.token !== offered) controlToken.value = offered;
    token.value = staysPaired ? paired : (read?.token ?? offered);
  });
}

function keptPairing(): Pairing | null {
  try {
    return JSON.parse(localStorage.getItem(PAIRING_KEY) ?? "null");
  } catch {
    return null;
  }
}

function loadKept(): void {
  batch(() => {
    pairing.value = keptPairing();
    token.value = pairing.value?.token ?? localStorage.getItem(KEY);
  });
}

async function signInFromAddress(): Promise<void> {
  const { hash, pathname, search } = location;
  if (!/[#&](token|code|pair)=/.test(hash)) return;
  history.replaceState(null, "", pathname + search);
  await signIn(hash);
}

export async function restoreSignIn(): Promise<void> {
  addEventListener("hashchange", signInFromAddress);
  addEventListener("storage", ({ key }) => {
    if (key === KEY || key === PAIRING_KEY) loadKept();
  });
  controlToken.value = sessionStorage.getItem(CONTROL_KEY);
  controlToken.subscribe((held) =>
    held ? sessionStorage.setItem(CONTROL_KEY, held) : sessionStorage.removeItem(CONTROL_KEY),
  );
  pairing.value = keptPairing();
  await signInFromAddress();
  if (!token.value) loadKept();
  if (!token.value && controlToken.value) await signIn(controlToken.value);
  signingIn.value = false;
}
