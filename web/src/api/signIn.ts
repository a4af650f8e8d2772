import { signal } from "@preact/signals";
import { api, controlToken, failedWith, token } from "./client.ts";

const KEY = "tailtower.token";
const CONTROL_KEY = "tailtower.control";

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
    await adopt(code ? (await api.signIn(code)).token : offered);
  } catch (error) {
    signInProblem.value = failedWith(error, 401) ? "refused" : "unreachable";
  }
}

/** Only what the server calls the read token goes into localStorage. Any other stays with this tab. */
async function adopt(offered: string): Promise<void> {
  const read = await api.readToken(offered).catch((error) => {
    // A shut privacy door answers only those who got past the token check.
    if (!failedWith(error, 503)) throw error;
  });
  if (read) localStorage.setItem(KEY, read.token);
  if (read?.token !== offered) controlToken.value = offered;
  token.value = read?.token ?? offered;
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
  controlToken.value = sessionStorage.getItem(CONTROL_KEY);
  controlToken.subscribe((held) =>
    held ? sessionStorage.setItem(CONTROL_KEY, held) : sessionStorage.removeItem(CONTROL_KEY),
  );
  await signInFromAddress();
  token.value ??= localStorage.getItem(KEY);
  if (!token.value && controlToken.value) await signIn(controlToken.value);
  signingIn.value = false;
}
