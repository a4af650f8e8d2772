// The half that runs in dsh's page. dsh loads it as one plain script. It draws what tailtower has worded.

/** @import { Pill, PillLine, Pills, PillSection } from "../../../../web/src/api/types.ts" */
/** @import { ComponentChild } from "../../../../web/src/dsh.d.ts" */
/** @typedef {{ pills: Pills | null, skew: number }} Known `skew` is how far dsh's clock is ahead, in seconds. */

window.__ModuleLoader__.load({
  id: "tailtower-pill",
  factory(load) {
    const { createElement: h, useEffect, useState } = load("react");
    const SLOT = "conversation.session.header.utilities";
    const PAUSE_MS = 1000;
    const PATIENCE_MS = 35_000;
    // A browser has six connections to a host, for all its tabs. Only the holder of one of these locks keeps one.
    const SEATS = ["tailtower-pill-1", "tailtower-pill-2"];
    const UNREACHABLE = { en: offline("tailtower cannot be reached"), zh: offline("无法连接 tailtower") };

    /** @type {(headline: string) => Pill} */
    function offline(headline) {
      const line = { mark: "○", headline, before: [], since: null, after: [] };
      return { line: { tone: "offline", ...line }, sections: [], until: null };
    }

    /** @type {(session: string, signal: AbortSignal, show: (known: Known) => void) => Promise<void>} */
    async function follow(session, signal, show) {
      let version = "";
      /** @param {string} after */
      const ask = async (after) => {
        const response = await fetch(`/tailtower/status?${new URLSearchParams({ session, after })}`, {
          signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
        });
        if (!response.ok) throw new Error(`HTTP ${response.status}`);
        const answer = await response.json();
        if (answer.version !== version) {
          show({ pills: answer.broken ? UNREACHABLE : answer.pills, skew: answer.now - Date.now() / 1000 });
        }
        version = answer.version;
      };
      /** @param {Lock | null} seat */
      const stay = async (seat) => {
        while (seat && !signal.aborted) await ask(version);
      };
      while (!signal.aborted) {
        try {
          await ask("");
          for (const seat of SEATS) await navigator.locks.request(seat, { ifAvailable: true }, stay);
        } catch {
          version = "";
          if (!signal.aborted) show({ pills: UNREACHABLE, skew: 0 });
        }
        await new Promise((resume) => setTimeout(resume, PAUSE_MS));
      }
    }

    /** A hidden tab asks nothing. @param {string} session */
    function useKnown(session) {
      const [known, setKnown] = useState(/** @type {Known} */ ({ pills: null, skew: 0 }));
      useEffect(() => {
        let following = new AbortController();
        const restart = () => {
          following.abort();
          following = new AbortController();
          if (!document.hidden) follow(session, following.signal, setKnown);
        };
        restart();
        document.addEventListener("visibilitychange", restart);
        return () => {
          following.abort();
          document.removeEventListener("visibilitychange", restart);
        };
      }, [session]);
      return known;
    }

    /** The language that is chosen in dsh's settings. */
    function useLanguage() {
      const root = document.documentElement;
      const [tag, setTag] = useState(root.lang);
      useEffect(() => {
        const observer = new MutationObserver(() => setTag(root.lang));
        observer.observe(root, { attributeFilter: ["lang"] });
        return () => observer.disconnect();
      }, [root]);
      return tag.startsWith("zh") ? "zh" : "en";
    }

    /** Draws again after that long. @param {number} seconds */
    function useWake(seconds) {
      const [, wake] = useState(0);
      useEffect(() => {
        if (!(seconds > 0)) return;
        const timer = setTimeout(() => wake((count) => count + 1), Math.ceil(seconds * 1000));
        return () => clearTimeout(timer);
      });
    }

    /** @param {{ since: number, skew: number }} props */
    function Clock({ since, skew }) {
      const seconds = Math.max(0, Date.now() / 1000 + skew - since);
      useWake(1 - (seconds % 1));
      const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
      const parts = hours ? [hours, minutes, rest] : [minutes, rest];
      return h("time", null, parts.map((part, place) => String(part).padStart(place ? 2 : 1, "0")).join(":"));
    }

    /** @type {(line: PillLine, skew: number) => ComponentChild[]} */
    function figures({ before, since, after }, skew) {
      const parts = [...before, ...(since === null ? [] : [h(Clock, { since, skew })]), ...after];
      return parts.flatMap((part, place) => (place ? [" · ", part] : [part]));
    }

    /** @param {{ section: PillSection, skew: number }} props */
    function Section({ section: { title, progress, rows, text }, skew }) {
      const items = rows.map(({ name, meaning, line }) =>
        h(
          "li",
          { "data-tone": line.tone },
          h("span", { className: "tt-mark", role: "img", "aria-label": meaning }, line.mark),
          h("span", { className: "tt-name" }, name),
          h("span", { className: "tt-target" }, line.headline),
          h("span", { className: "tt-figures" }, ...figures(line, skew)),
        ),
      );
      return h(
        "section",
        null,
        h("div", { className: "tt-title" }, title),
        progress && h("progress", { value: progress.done, max: progress.total, "aria-label": title }),
        items.length > 0 && h("ul", null, ...items),
        text && h("p", null, text),
      );
    }

    /** @param {{ session: string }} props */
    function Status({ session }) {
      const { pills, skew } = useKnown(session);
      const language = useLanguage();
      const [dismissed, setDismissed] = useState(false);
      const pill = pills?.[language];
      const left = pill?.until ? pill.until - skew - Date.now() / 1000 : 0;
      useWake(left);
      if (!pill || (pill.until && left <= 0)) return null;
      const { line, sections } = pill;
      const parts = figures(line, skew);
      const reopen = () => setDismissed(false);
      return h(
        "div",
        {
          className: "tt-pill",
          "data-tone": line.tone,
          tabIndex: 0,
          role: "group",
          "aria-label": "tailtower",
          onKeyDown: (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && setDismissed(true),
          onMouseEnter: reopen,
          onBlur: reopen,
        },
        h(
          "div",
          { className: "tt-line" },
          h("span", { className: "tt-mark" }, `${line.mark} `),
          h("span", { className: "tt-headline" }, line.headline),
          parts.length > 0 && h("span", { className: "tt-figures" }, " · ", ...parts),
        ),
        sections.length > 0 &&
          !dismissed &&
          h("div", { className: "tt-card" }, ...sections.map((section) => h(Section, { section, skew }))),
      );
    }

    // Surfaces and text take dsh's own colours, and it sets `color-scheme` by its theme.
    const STYLE = `
      .tt-pill, .tt-pill li { --tone: var(--tt-muted); }
      .tt-pill {
        --tt-muted: var(--dsw-alias-label-secondary, GrayText);
        --tt-rule: var(--dsw-alias-border-l2, #8884);
        --tt-blue: light-dark(#1660c4, #7cc7ff);
        position: relative; min-width: 0; max-width: clamp(7rem, 60vw - 17rem, 42rem); border-radius: 16px;
        color: var(--dsw-alias-label-primary, CanvasText); font-size: 12px; line-height: 18px;
        font-variant-numeric: tabular-nums; cursor: default;
      }
      .tt-pill[data-tone=working], .tt-pill [data-tone=working] { --tone: var(--tt-blue); }
      .tt-pill[data-tone=done], .tt-pill [data-tone=done] { --tone: light-dark(#0a7a40, #4be38b); }
      .tt-pill[data-tone=failed], .tt-pill [data-tone=failed] { --tone: light-dark(#c0261d, #ff8078); }
      .tt-pill[data-tone=waiting], .tt-pill [data-tone=waiting] { --tone: light-dark(#965400, #ffc457); }
      .tt-line {
        display: flex; padding: 6px 12px; border-radius: inherit; white-space: pre; overflow: hidden;
        border: 1px solid color-mix(in srgb, var(--tone) 32%, transparent);
        background: color-mix(in srgb, var(--tone) 8%, transparent);
      }
      [data-tone=offline] > .tt-line { border-style: dashed; background: none; color: var(--tt-muted); }
      .tt-mark { color: var(--tone); font-weight: 700; }
      .tt-line > .tt-mark { margin-right: 2px; }
      .tt-headline { min-width: 4em; font-weight: 500; }
      .tt-headline, .tt-name, .tt-target, .tt-figures { overflow: hidden; text-overflow: ellipsis; white-space: pre; }
      .tt-figures, .tt-title { color: var(--tt-muted); }
      .tt-line > .tt-figures { flex-shrink: 0.001; }
      @media (max-width: 56rem) { .tt-line > .tt-figures { display: none; } }
      .tt-card {
        display: none; position: absolute; z-index: 100; top: calc(100% + 6px); right: 0; box-sizing: border-box;
        width: max-content; min-width: max(100%, 18rem); max-width: min(32rem, 60vw);
        border: 1px solid var(--tt-rule); border-radius: 12px; background: var(--dsw-alias-bg-layer-2, Canvas);
        box-shadow: 0 8px 28px light-dark(#0000001f, #0009);
      }
      .tt-card::before { content: ""; position: absolute; inset: -8px 0 100%; }
      .tt-pill:is(:hover, :focus-visible) > .tt-card { display: block; }
      .tt-card section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; padding: 10px 14px 12px; }
      .tt-card section + section { border-top: 1px solid var(--tt-rule); }
      .tt-title { font-size: 11px; font-weight: 600; }
      .tt-card :is(p, ul) { margin: 0; padding: 0; overflow-wrap: anywhere; }
      .tt-card ul { display: grid; grid-template-columns: 1em fit-content(10em) minmax(0, 1fr) auto; gap: 4px 10px; }
      .tt-card li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; }
      .tt-card li .tt-mark { text-align: center; }
      .tt-card li .tt-figures { text-align: right; }
      .tt-name { font-weight: 600; }
      .tt-card progress { appearance: none; width: 100%; height: 3px; border: 0; background: var(--tt-rule); }
      .tt-card progress::-webkit-progress-bar { background: none; }
      .tt-card progress::-webkit-progress-value { background: var(--tt-blue); }
      .tt-card progress::-moz-progress-bar { background: var(--tt-blue); }
      @media (prefers-reduced-motion: no-preference) {
        [data-tone=working] > .tt-line > .tt-mark { animation: tt-pulse 0.9s ease-in-out infinite alternate; }
      }
      @keyframes tt-pulse { to { opacity: 0.35; } }
    `;

    /** The key drops one session's status when the page turns to another. @param {{ sessionId: string }} props */
    const Slot = ({ sessionId }) => h(Status, { key: sessionId, session: sessionId });

    return {
      inject: ["slots"],
      apply(context) {
        context.effect(() => {
          const style = Object.assign(document.createElement("style"), { textContent: STYLE });
          document.head.append(style);
          return () => style.remove();
        });
        context.slots.inject(SLOT, () => context.slots.register({ name: SLOT, id: "tailtower-pill", order: -1 }, Slot));
      },
    };
  },
});
