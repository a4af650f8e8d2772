import { effect, signal } from "@preact/signals";
import { token } from "../api/client.ts";
import type { Failure } from "../api/types.ts";
import { routedSession } from "../state/route.ts";
import { words } from "../words/index.ts";
import { lockWords } from "../words/lock.ts";
import { paneWords } from "../words/panes.ts";
import { requestWords } from "../words/requests.ts";
import { answer } from "./answers.ts";
import { Player } from "./player.ts";
import { loadFrames } from "./recording.ts";
import { broadcast, openStream } from "./stream.ts";
import { siteWords } from "./words.ts";

export const unloadable = signal(false);

export const playing = loadFrames().then(
  (frames) => {
    const player = new Player(frames, broadcast);
    player.start(routedSession.peek());
    return player;
  },
  () => {
    unloadable.value = true;
    return null;
  },
);

function whyNot(path: string, acts: boolean): string {
  const s = siteWords();
  if (acts) return s.cannotAct;
  if (path === "agents") return s.cannotSteer;
  if (path.startsWith("search")) return s.otherSearch;
  return path === "usage" ? s.otherReport : s.notRecorded;
}

// Once the recording is on its way, the page asks for nothing but the API.
globalThis.fetch = async (address, options = {}) => {
  const { pathname, searchParams } = new URL(String(address), location.href);
  const path = decodeURIComponent(pathname).replace("/api/", "");
  if (path === "stream") return openStream(options);
  const player = await playing;
  const acts = options.method === "POST";
  const json = player && !acts && answer(player, path, searchParams);
  return json ? new Response(json) : Response.json({ error: whyNot(path, acts) } satisfies Failure, { status: 404 });
};

// The page draws only once it has a token, and nobody checks this one.
token.value = "none";

// These words of the page would be untrue of a recording.
effect(() => {
  const s = siteWords();
  words().link.live = s.recording;
  lockWords().obstacle.demo = s.cannotSteer;
  requestWords().failed = s.onlyRecording;
  paneWords().exportFailed = paneWords().export;
});
