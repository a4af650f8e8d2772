// The half that runs inside dsh: one route, which dsh serves without its login.

import { createHash } from "node:crypto";
import { Feed } from "./feed.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { HostContext } from "../../../../web/src/dsh.d.ts" */

export const name = "tailtower-pill";
export const inject = ["webServer"];

const HOLD_MS = 25_000;
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;
const LOOPBACK_PEER = /^((::ffff:)?127\.|::1$)/;
// Knowing the id is the only credential, so it must be one that cannot be guessed.
const FULL_ID = /^(session-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** @param {HostContext} context */
export function apply(context) {
  context.effect(() => {
    const feed = new Feed((message) => context.logger.warn("%s", message));
    const unregister = context.webServer.register({
      kind: "exact",
      path: "/tailtower/status",
      handler: (request, response) => answer(feed, request, response),
    });
    return () => {
      unregister();
      feed.close();
    };
  });
}

/**
 * With `after`, the version that the page has, the answer waits for another.
 * @param {Feed} feed
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
function answer(feed, request, response) {
  if (!isOwnPage(request)) return send(response, 403, { error: "only dsh's own page on this machine may ask" });
  if (request.method !== "GET") return send(response, 405, { error: "only GET is served" });
  const query = new URL(request.url ?? "", "http://localhost").searchParams;
  const [session = "", ...others] = query.getAll("session");
  if (!FULL_ID.test(session) || others.length) {
    return send(response, 400, { error: "session must be the full id of one dsh session" });
  }

  const current = () => {
    const state = { pills: feed.pillsOf(session), broken: feed.broken };
    const version = createHash("sha256").update(JSON.stringify(state)).digest("hex").slice(0, 16);
    return { ...state, version, now: Date.now() / 1000 };
  };
  const finish = () => {
    release();
    send(response, 200, current());
  };
  const finishIfChanged = () => current().version !== query.get("after") && finish();
  const timer = setTimeout(finish, HOLD_MS);
  const release = () => {
    clearTimeout(timer);
    feed.off("change", finishIfChanged);
  };
  feed.on("change", finishIfChanged);
  response.on("close", release);
  finishIfChanged();
}

/** @param {IncomingMessage} request */
function isOwnPage({ headers, socket }) {
  const { host = "", origin, "sec-fetch-site": site } = headers;
  return (
    LOOPBACK_PEER.test(socket.remoteAddress ?? "") &&
    LOOPBACK_HOST.test(host) &&
    (origin === undefined || origin === `http://${host}`) &&
    (site === undefined || site === "same-origin" || site === "none")
  );
}

/**
 * @param {ServerResponse} response
 * @param {number} status
 * @param {object} body
 */
function send(response, status, body) {
  response.writeHead(status, {
    "content-type": "application/json",
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  });
  response.end(JSON.stringify(body));
}
