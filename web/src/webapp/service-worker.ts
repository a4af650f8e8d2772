// It stores nothing, so it cannot serve an outdated page, and it answers only the loading of a page, never the API.
// It imports nothing either: not every browser runs a module as a service worker.

/** The parts of the worker's scope that are used. TypeScript cannot load its types beside the DOM's. */
interface Scope {
  skipWaiting(): Promise<void>;
  clients: {
    matchAll(which: object): Promise<{ focus(): Promise<unknown>; postMessage(path: string): void }[]>;
    openWindow(path: string): Promise<unknown>;
  };
  oninstall: () => void;
  onfetch: (event: { request: Request; respondWith(answer: Promise<Response>): void }) => void;
  onnotificationclick: (event: { notification: Notification; waitUntil(work: Promise<unknown>): void }) => void;
}

const PATIENCE_MS = 8000;
/** How a proxy says that nothing answers behind it. */
const NOBODY_BEHIND = [502, 503, 504];
const WORDS = {
  en: ["Cannot reach tailtower", "Check this device's network, the tunnel, and that tailtower runs. Trying again…"],
  zh: ["无法连接 tailtower", "请检查此设备的网络和隧道，并确认 tailtower 正在运行。正在重试…"],
};

function unreachable(): Response {
  const language = new URLSearchParams(location.search).get("language") === "zh" ? "zh" : "en";
  const [title, advice] = WORDS[language];
  const nonce = crypto.randomUUID();
  const page = `<!doctype html><html lang="${language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>tailtower</title>
<style nonce="${nonce}">
  body { margin: 32dvh auto; padding: 0 1.5rem; max-width: 28rem; background: #090e0b; font: 1rem/1.5 system-ui }
  h1 { color: #dbe8df; font-size: 1.5rem } p { color: #a0b4a7 }
</style>
<main><h1>${title}</h1><p>${advice}</p></main>
<script nonce="${nonce}">
  const retry = () => fetch("/", { signal: AbortSignal.timeout(${PATIENCE_MS}) })
    .then(({ status }) => ![${NOBODY_BEHIND}].includes(status), () => false)
    .then((there) => there ? location.reload() : setTimeout(retry, 1000));
  setTimeout(retry, 1000);
</script>`;
  const policy = `default-src 'none'; connect-src 'self'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'`;
  return new Response(page, { headers: { "Content-Type": "text/html", "Content-Security-Policy": policy } });
}

async function load(request: Request): Promise<Response> {
  const silence = new Promise<null>((done) => setTimeout(done, PATIENCE_MS, null));
  const answer = await Promise.race([fetch(request).catch(() => null), silence]);
  return answer && !NOBODY_BEHIND.includes(answer.status) ? answer : unreachable();
}

const scope = self as unknown as Scope;

async function openInbox(): Promise<void> {
  const [open] = await scope.clients.matchAll({ type: "window", includeUncontrolled: true });
  open?.postMessage("/inbox");
  await (open?.focus() ?? scope.clients.openWindow("/inbox"));
}

scope.oninstall = () => scope.skipWaiting();
scope.onfetch = (event) => {
  const { mode, url } = event.request;
  if (mode === "navigate" && !new URL(url).pathname.startsWith("/api/")) event.respondWith(load(event.request));
};
scope.onnotificationclick = (event) => {
  event.notification.close();
  event.waitUntil(openInbox());
};
