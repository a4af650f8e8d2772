import { StreamLanguage } from "@codemirror/language";
import type { Extension } from "@codemirror/state";

const mode = StreamLanguage.define;

/** By file extension, or by name where a file has none. Each language is fetched when first shown. */
const LANGUAGES: Record<string, () => Promise<Extension>> = {
  "js mjs cjs jsx": async () => (await import("@codemirror/lang-javascript")).javascript({ jsx: true }),
  "ts mts cts": async () => (await import("@codemirror/lang-javascript")).javascript({ typescript: true }),
  tsx: async () => (await import("@codemirror/lang-javascript")).javascript({ typescript: true, jsx: true }),
  "py pyi": async () => (await import("@codemirror/lang-python")).python(),
  "json jsonc jsonl ipynb": async () => (await import("@codemirror/lang-json")).json(),
  "css scss less": async () => (await import("@codemirror/lang-css")).css(),
  "html htm vue svelte": async () => (await import("@codemirror/lang-html")).html(),
  "md mdx markdown": async () => (await import("@codemirror/lang-markdown")).markdown(),
  rs: async () => (await import("@codemirror/lang-rust")).rust(),
  go: async () => (await import("@codemirror/lang-go")).go(),
  "yaml yml": async () => (await import("@codemirror/lang-yaml")).yaml(),
  "c h": async () => mode((await import("@codemirror/legacy-modes/mode/clike")).c),
  "cc cpp cxx hpp cu": async () => mode((await import("@codemirror/legacy-modes/mode/clike")).cpp),
  java: async () => mode((await import("@codemirror/legacy-modes/mode/clike")).java),
  cs: async () => mode((await import("@codemirror/legacy-modes/mode/clike")).csharp),
  "kt kts": async () => mode((await import("@codemirror/legacy-modes/mode/clike")).kotlin),
  scala: async () => mode((await import("@codemirror/legacy-modes/mode/clike")).scala),
  dart: async () => mode((await import("@codemirror/legacy-modes/mode/clike")).dart),
  "sh bash zsh": async () => mode((await import("@codemirror/legacy-modes/mode/shell")).shell),
  ps1: async () => mode((await import("@codemirror/legacy-modes/mode/powershell")).powerShell),
  "rb gemfile": async () => mode((await import("@codemirror/legacy-modes/mode/ruby")).ruby),
  swift: async () => mode((await import("@codemirror/legacy-modes/mode/swift")).swift),
  lua: async () => mode((await import("@codemirror/legacy-modes/mode/lua")).lua),
  sql: async () => mode((await import("@codemirror/legacy-modes/mode/sql")).standardSQL),
  toml: async () => mode((await import("@codemirror/legacy-modes/mode/toml")).toml),
  "ini cfg env properties": async () => mode((await import("@codemirror/legacy-modes/mode/properties")).properties),
  "xml svg": async () => mode((await import("@codemirror/legacy-modes/mode/xml")).xml),
  dockerfile: async () => mode((await import("@codemirror/legacy-modes/mode/dockerfile")).dockerFile),
};

export function languageOf(path: string): Promise<Extension> | undefined {
  const ending =
    path
      .toLowerCase()
      .split(/[./\\]/)
      .at(-1) ?? "";
  return Object.entries(LANGUAGES).find(([endings]) => endings.split(" ").includes(ending))?.[1]();
}
