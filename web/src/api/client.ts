import { signal } from "@preact/signals";
import type {
  BoardBody,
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
  Session,
  SessionFiles,
  SessionList,
  SignedIn,
  TurnSummary,
} from "./types.ts";

const TIMEOUT_MS = 30_000;
const EXPORT_TIMEOUT_MS = 600_000;

/** Null while signed out. */
export const token = signal<string | null>(null);
/** Why the server sends nothing, while a bad privacy rule keeps its door shut. */
export const withheld = signal<string | null>(null);

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const failedWith = (error: unknown, status: number) => error instanceof ApiError && error.status === status;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

async function respond(path: string, body?: object, bearer = token.peek(), limitMs = TIMEOUT_MS): Promise<Response> {
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${bearer}`, ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(limitMs),
  });
  if (response.ok) {
    withheld.value = null;
    return response;
  }
  // A proxy's error page is not JSON.
  const failure: Failure | null = await response.json().catch(() => null);
  if (response.status === 401 && bearer === token.peek()) token.value = null;
  if (response.status === 503 && failure) withheld.value = failure.error;
  throw new ApiError(response.status, failure?.error ?? `HTTP ${response.status}`);
}

const request = async <T>(...asked: Parameters<typeof respond>): Promise<T> => (await respond(...asked)).json();

const session = (id: string) => `sessions/${encodeURIComponent(id)}`;

export const api = {
  info: (bearer?: string) => request<Info>("info", undefined, bearer),
  signIn: (code: string) => request<SignedIn>("sign-in", {}, code),
  sessions: (limit: number, empty: boolean) =>
    request<SessionList>(`sessions?limit=${limit}${empty ? "&empty=true" : ""}`),
  sessionsSince: (since: number, offset: number, limit: number) =>
    request<SessionList>(`sessions?active_since=${since}&offset=${offset}&limit=${limit}`),
  digest: (since: number | null, limit: number) =>
    request<Digest>(`digest?limit=${limit}${since === null ? "" : `&since=${since}`}`),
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
  meters: () => request<Meters>("meters"),
  setNickname: (id: string, nickname: string) => request<Session>(`${session(id)}/nickname`, { nickname }),
};
