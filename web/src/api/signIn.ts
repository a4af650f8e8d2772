import { signal } from "@preact/signals";
import { api, failedWith, token } from "./client.ts";

const KEY = "tailtower.token";

export const signingIn = signal(true);
export const signInProblem = signal<"refused" | "unreachable" | null>(null);

/** Takes a token, or an address with `#token=` or `#code=`. One that is refused never replaces one that works. */
export async function signIn(pasted: string): Promise<void> {
  const text = pasted.trim();
  const fragment = new URLSearchParams(text.split("#")[1] ?? "");
  const code = fragment.get("code");
  signInProblem.value = null;
  try {
    const offered = fragment.get("token") ?? text;
    if (!/^[!-~]+$/.test(code ?? offered)) {
      signInProblem.value = "refused";
      return;
    }
    const accepted = code ? (await api.signIn(code)).token : await checked(offered);
    localStorage.setItem(KEY, accepted);
    token.value = accepted;
  } catch (error) {
    signInProblem.value = failedWith(error, 401) ? "refused" : "unreachable";
  }
}

async function checked(offered: string): Promise<string> {
  await api.info(offered).catch((error) => {
    // A shut privacy door answers only those who got past the token check.
    if (!failedWith(error, 503)) throw error;
  });
  return offered;
}

async function signInFromAddress(): Promise<void> {
  const { hash, pathname, search } = location;
  if (!/[#&](token|code)=/.test(hash)) return;
  history.replaceState(null, "", pathname + search);
  await signIn(hash);
}

export async function restoreSignIn(): Promise<void> {
  addEventListener("hashchange", signInFromAddress);
  addEventListener("storage", ({ key, newValue }) => {
    if (key === KEY) token.value = newValue;
  });
  await signInFromAddress();
  token.value ??= localStorage.getItem(KEY);
  signingIn.value = false;
}
