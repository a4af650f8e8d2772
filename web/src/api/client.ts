import { signal } from "@preact/signals";
import type {
  BoardBody,
  BrowserOffer,
  ChatStatus,
  Digest,
  Done,
  EditPage,
  Event,
  EventPage,
  Failure,
  FileText,
  Folder,
  Info,
  JobOutput,
  Meters,
  Paired,
  PairedBrowsers,
  Request,
  Screen,
  SearchAnswer,
  Session,
  SessionFiles,
  SessionList,
  SignedIn,
  TurnSummary,
  UsageReport,
} from "./types.ts";

const TIMEOUT_MS = 30_000;
const EXPORT_TIMEOUT_MS = 600_000;

export interface Pairing {
  token: string;
  id: string;
  control: boolean;
}

/** What this browser got for a pairing code. It lasts until it is revoked. */
export const pairing = signal<Pairing | null>(null);
/** The pairing's token, or else the read token. Null while signed out. */
export const token = signal<string | null>(null);
/** This tab's alone, and void once the server restarts. */
export const controlToken = signal<string | null>(null);
/** Why the server sends nothing, while a bad privacy rule keeps its door shut. */
export const withheld = signal<string | null>(null);

export class ApiError extends Error {
  readonly status: number;
  readonly failure: Failure | null;

  constructor(status: number, failure: Failure | null) {
    super(failure?.error ?? `HTTP ${status}`);
    this.status = status;
    this.failure = failure;
  }
}

export const failedWith = (error: unknown, status: number) => error instanceof ApiError && error.status === status;
export const outOfReach = (error: unknown) => error instanceof ApiError && error.failure?.obstacle === "unreachable";
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

const unanswered = new Set<AbortController>();
const AGAIN = Symbol();

/** Sends again every read that has no answer yet. A connection that died in silence would hold it to its limit. */
export function askAgain(): void {
  for (const attempt of unanswered) attempt.abort(AGAIN);
}

async function read(address: string, options: RequestInit, stop: AbortSignal): Promise<Response> {
  for (;;) {
    stop.throwIfAborted();
    const attempt = new AbortController();
    stop.addEventListener("abort", () => attempt.abort(stop.reason));
    unanswered.add(attempt);
    try {
      return await fetch(address, { ...options, signal: attempt.signal });
    } catch (error) {
      if (attempt.signal.reason !== AGAIN) throw error;
    } finally {
      unanswered.delete(attempt);
    }
  }
}

/** `limit` is a time in milliseconds, or the asker's own signal to give up. */
async function respond(
  path: string,
  body?: object,
  bearer = token.peek(),
  limit: number | AbortSignal = TIMEOUT_MS,
): Promise<Response> {
  const address = `/api/${path}`;
  const stop = typeof limit === "number" ? AbortSignal.timeout(limit) : limit;
  const options: RequestInit = {
    headers: { Authorization: `Bearer ${bearer}`, ...(body && { "Content-Type": "application/json" }) },
    cache: "no-store",
  };
  const response = await (body
    ? fetch(address, { ...options, method: "POST", body: JSON.stringify(body), signal: stop })
    : read(address, options, stop));
  if (response.ok) {
    withheld.value = null;
    return response;
  }
  // A proxy's error page is not JSON.
  const failure: Failure | null = await response.json().catch(() => null);
  if (response.status === 401 && bearer === token.peek()) token.value = null;
  if (response.status === 401 && bearer === controlToken.peek()) controlToken.value = null;
  if (response.status === 503 && failure) withheld.value = failure.error;
  throw new ApiError(response.status, failure);
}

const request = async <T>(...asked: Parameters<typeof respond>): Promise<T> => (await respond(...asked)).json();

/** For a route that needs control. A token that only reads is never offered, since its refusal would sign the tab out. */
export const controlled = <T>(path: string, body?: object, limitMs?: number) =>
  request<T>(path, body, controlToken.peek() ?? (pairing.peek()?.control ? token.peek() : ""), limitMs);

/** For a route whose answer depends on who asks. */
async function withBestToken<T>(path: string, body?: object): Promise<T> {
  if (controlToken.peek()) {
    try {
      return await controlled<T>(path, body);
    } catch (error) {
      if (!failedWith(error, 401)) throw error;
    }
  }
  return request<T>(path, body);
}

const session = (id: string) => `sessions/${encodeURIComponent(id)}`;

/** A query string of those values that are given. */
export function asQuery(values: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

export const api = {
  info: () => withBestToken<Info>("info"),
  infoFor: (bearer: string) => request<Info>("info", undefined, bearer),
  ping: (limitMs: number) => request<Info>("info", undefined, undefined, limitMs),
  readToken: (bearer: string) => request<SignedIn>("read-token", undefined, bearer),
  signIn: (code: string) => request<SignedIn>("sign-in", {}, code),
  pair: (code: string, name: string) => request<Paired>("pair", { name }, code),
  pairings: () => withBestToken<PairedBrowsers>("pairings"),
  offerPairing: (control: boolean, local = false) =>
    (control ? controlled : withBestToken)<BrowserOffer>("pairings/offer", { control, local }),
  revokePairing: (id: string) => withBestToken<Done>("pairings/revoke", { id }),
  revokeOwn: ({ id, token }: Pairing) => request<Done>("pairings/revoke", { id }, token),
  sessions: (limit: number, empty: boolean) =>
    request<SessionList>(`sessions?limit=${limit}${empty ? "&empty=true" : ""}`),
  sessionsSince: (since: number, offset: number, limit: number) =>
    request<SessionList>(`sessions?active_since=${since}&offset=${offset}&limit=${limit}`),
  digest: (since: number | null, limit: number, host: string) =>
    request<Digest>(`digest?${asQuery({ limit, since, host })}`),
  markSeen: (sessions: string[]) => request<Done>("seen", { sessions }),
  setBoard: (body: BoardBody) => request<Done>("board", body),
  session: (ref: string) => request<Session>(session(ref)),
  events: (id: string, limit: number, before?: number) =>
    request<EventPage>(`${session(id)}/events?limit=${limit}${before === undefined ? "" : `&before=${before}`}`),
  wholeEvent: <E extends Event>(id: string, event: E) => request<E>(`${session(id)}/events/${event.seq}`),
  edits: (id: string, query: Record<string, string>) =>
    request<EditPage>(`${session(id)}/edits?${new URLSearchParams(query)}`),
  files: (id: string) => request<SessionFiles>(`${session(id)}/files`),
  folder: (id: string, ref: string) => request<Folder>(`${session(id)}/folder?${new URLSearchParams({ ref })}`),
  file: (id: string, ref: string) => request<FileText>(`${session(id)}/file?${new URLSearchParams({ ref })}`),
  jobOutput: (id: string, job: string) => request<JobOutput>(`${session(id)}/jobs/${encodeURIComponent(job)}/output`),
  turn: (id: string, seq: number) => request<TurnSummary>(`${session(id)}/turns/${seq}`),
  export: async (id: string) =>
    (await respond(`${session(id)}/export`, undefined, undefined, EXPORT_TIMEOUT_MS)).blob(),
  request: (id: string) => request<Request>(`requests/${encodeURIComponent(id)}`),
  reveal: (id: string) => controlled<Request>(`requests/${encodeURIComponent(id)}/reveal`, {}),
  screen: (id: string) => controlled<Screen>(`${session(id)}/screen`),
  search: (query: string, stop: AbortSignal) => request<SearchAnswer>(`search?${query}`, undefined, undefined, stop),
  scan: (query: string, stop: AbortSignal) => respond(`search/scan?${query}`, undefined, undefined, stop),
  usage: (query: string, stop: AbortSignal) => request<UsageReport>(`usage?${query}`, undefined, undefined, stop),
  usageCsv: async (query: string) => (await respond(`usage/csv?${query}`)).blob(),
  chat: () => request<ChatStatus>("chat"),
  meters: () => request<Meters>("meters"),
  setNickname: (id: string, nickname: string) => request<Session>(`${session(id)}/nickname`, { nickname }),
};
