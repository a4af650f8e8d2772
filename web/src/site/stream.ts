import type { Update } from "../api/types.ts";

/** The page opens the stream anew with each session that it shows, and must miss nothing in between. */
const KEPT = 200;

const listeners = new Set<(message: string) => void>();
const recent: string[] = [];
let lastId = 0;

export function broadcast(json: string): void {
  const message = `id: ${++lastId}\ndata: ${json}\n\n`;
  if (recent.push(message) > KEPT) recent.shift();
  for (const listener of listeners) listener(message);
}

/** It carries every session's events. The page picks out its own. */
export function openStream({ headers, signal }: RequestInit): Response {
  const missed = lastId - Number(new Headers(headers).get("Last-Event-ID") ?? -Infinity);
  const hello: Update = { type: "hello", resumed: missed <= recent.length };
  const messages = new ReadableStream<string>({
    start(controller) {
      const listener = (message: string) => controller.enqueue(message);
      listener(`id: ${hello.resumed ? lastId - missed : lastId}\ndata: ${JSON.stringify(hello)}\n\n`);
      if (hello.resumed) recent.slice(recent.length - missed).forEach(listener);
      listeners.add(listener);
      signal?.addEventListener("abort", () => {
        listeners.delete(listener);
        controller.close();
      });
    },
  });
  return new Response(messages.pipeThrough(new TextEncoderStream()));
}
