import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { GLOW_MS } from "./typing.ts";

const GLOW = "color-mix(in srgb, var(--accent) 24%, transparent)";

const syntax = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName, tags.processingInstruction], color: "var(--syntax-keyword)" },
  { tag: [tags.string, tags.regexp, tags.monospace, tags.url], color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], color: "var(--syntax-number)" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.attributeName, tags.link],
    color: "var(--syntax-function)",
  },
  { tag: [tags.typeName, tags.className, tags.namespace, tags.meta], color: "var(--syntax-type)" },
  { tag: tags.propertyName, color: "var(--syntax-property)" },
  { tag: [tags.operator, tags.punctuation], color: "var(--syntax-operator)" },
  { tag: tags.comment, color: "var(--syntax-comment)" },
  { tag: tags.heading, color: "var(--syntax-keyword)", fontWeight: "700" },
  { tag: tags.strong, fontWeight: "700" },
]);

const frame = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "var(--size-code)" },
  "&.cm-focused": { outline: "none" },
  "&:has(:focus-visible)::after": {
    content: '""',
    position: "absolute",
    inset: 0,
    zIndex: 300,
    border: "2px solid var(--accent)",
    pointerEvents: "none",
  },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", scrollbarWidth: "thin" },
  ".cm-content": { padding: "var(--space-2) 0" },
  ".cm-line": { padding: "0 var(--space-4) 0 var(--space-2)" },
  "::selection": { background: GLOW },
  ".cm-gutters": { border: "none", background: "none", color: "var(--faint)" },
  ".cm-gutterElement": { padding: "0 0 0 var(--space-3)", textAlign: "right", whiteSpace: "pre" },
  ".line-added, .margin-added, .line-fresh, .margin-fresh": { background: "var(--added-wash)" },
  ".line-removed, .margin-removed": { background: "var(--removed-wash)" },
  ".margin-added, .margin-fresh": { color: "var(--added)", boxShadow: "inset 2px 0 var(--added)" },
  ".margin-removed": { color: "var(--removed)", boxShadow: "inset 2px 0 var(--removed)" },
  ".line-cut, .margin-cut": { boxShadow: "inset 0 1px var(--removed)" },
  ".margin-cut": { color: "var(--removed)" },
  ".line-gap": { background: "linear-gradient(var(--line-strong) 0 0) center / 100% 1px no-repeat" },
  ".line-gap[data-caption]": { background: "none", color: "var(--faint)" },
  ".line-gap[data-caption]::before": { content: "attr(data-caption)", font: "var(--size-small) var(--sans)" },
  ".bracket-1": { color: "var(--bracket-1)" },
  ".bracket-2": { color: "var(--bracket-2)" },
  ".bracket-3": { color: "var(--bracket-3)" },
  ".typing": { background: GLOW },
  ".typed": { animation: `typed ${GLOW_MS}ms ease-in` },
  "@keyframes typed": { from: { background: GLOW } },
  ".caret": {
    marginRight: "-0.55em",
    borderLeft: "0.55em solid var(--accent)",
    color: "var(--accent)",
    boxShadow: "var(--glow)",
  },
});

export const look = [frame, syntaxHighlighting(syntax)];
