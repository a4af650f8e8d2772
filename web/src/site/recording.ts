import type { Update } from "../api/types.ts";

/** A moment of the demo, as scripts/record_demo.py wrote it. */
export interface Frame {
  time: number;
  /** The answers that are new or have changed, by their address under `/api/` with its query sorted. */
  answers: Record<string, unknown>;
  /** What the stream said since the frame before. */
  updates: Update[];
}

/** Undoes scripts/site_packing.py. */
export async function loadFrames(): Promise<Frame[]> {
  const { body } = await fetch("recording.bin");
  const text = await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).text();
  const lines: unknown[] = [];
  for (const line of text.split("\n")) lines.push(JSON.parse(line, (_, item) => lines[item?.$] ?? item));
  return lines.at(-1) as Frame[];
}
