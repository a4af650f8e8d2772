// Holds the pills that `tailtower dsh-plugin feed` prints. That command finds the server, and keeps the token.

import { spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { parseEnv } from "node:util";

/** @import { PillNews, Pills } from "../../../../web/src/api/types.ts" */

const { command } = JSON.parse(readFileSync(new URL("installed.json", import.meta.url), "utf8"));
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/** Emits `change`. */
export class Feed extends EventEmitter {
  /** Whether the command has ended, and no new one has spoken yet. */
  broken = false;
  /** @type {Map<string, Pills>} */
  #pills = new Map();
  /** @type {Pills | null} */
  #offline = null;
  #pause = FIRST_PAUSE_MS;
  #stop = () => {};
  #variables = withoutProjectVariables();
  #warn;

  /** @param {(message: string) => void} warn */
  constructor(warn) {
    super();
    this.setMaxListeners(0);
    this.#warn = warn;
    this.#run(["--start"]);
  }

  /** @param {string} session */
  pillsOf(session) {
    return this.#offline ?? this.#pills.get(session) ?? null;
  }

  close() {
    this.#stop();
  }

  /** @param {string[]} flags */
  #run(flags) {
    const child = spawn(command[0], [...command.slice(1), "dsh-plugin", "feed", ...flags], {
      cwd: homedir(),
      env: this.#variables,
      windowsHide: true,
    });
    const ended = () => {
      this.#pills.clear();
      this.#offline = null;
      this.broken = true;
      this.emit("change");
      const timer = setTimeout(() => this.#run([]), this.#pause).unref();
      this.#pause = Math.min(this.#pause * 2, LONGEST_PAUSE_MS);
      this.#stop = () => clearTimeout(timer);
    };
    child.on("error", (error) => this.#warn(`${error.message}: run \`tailtower dsh-plugin install\` again`));
    child.on("close", ended);
    createInterface(child.stderr).on("line", this.#warn);
    createInterface(child.stdout).on("line", (line) => this.#hear(line));
    this.#stop = () => {
      child.off("close", ended);
      child.stdin.destroy();
    };
  }

  /** @param {string} line */
  #hear(line) {
    /** @type {PillNews} */
    let news;
    try {
      news = JSON.parse(line);
      for (const [session, pills] of Object.entries(news.changed)) {
        if (pills) this.#pills.set(session, pills);
        else this.#pills.delete(session);
      }
    } catch {
      // An exception here would end dsh.
      return this.#warn("tailtower printed a line that this plugin cannot read");
    }
    this.#offline = news.offline;
    this.broken = false;
    this.#pause = FIRST_PAUSE_MS;
    this.emit("change");
  }
}

/** dsh loads the `.env` of the folder that it starts in. A cloned project must not configure tailtower that way. */
function withoutProjectVariables() {
  const variables = { ...process.env };
  try {
    for (const [name, value] of Object.entries(parseEnv(readFileSync(".env", "utf8")))) {
      if (variables[name] === value) delete variables[name];
    }
  } catch {
    // Then dsh has not read it either.
  }
  return variables;
}
