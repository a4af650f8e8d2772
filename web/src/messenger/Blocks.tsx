import { h } from "preact";
import type { Block, Code, Quote, Span } from "../api/types.ts";
import { Visible } from "../requests/Visible.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Markdown } from "../ui/Markdown.tsx";

const VOICES = { person: "chat", worker: "command", messenger: "thinking" } as const;
/** On a phone an emoji marks the voice, as the icon does here. */
const OWN_SIGN = /^\p{Extended_Pictographic}\S* /u;
const CHANGES: Record<string, string> = { "+": "added", "-": "removed" };

/** A message by its structure. Only a quote is Markdown, and it stays within its frame. */
export function Blocks({ blocks }: { blocks: Block[] }) {
  return (
    <div class="chat-blocks">
      {blocks.map((block, place) =>
        block.type === "line" ? (
          <p key={place}>{block.spans.map(drawSpan)}</p>
        ) : block.type === "code" ? (
          <Exact key={place} code={block} />
        ) : (
          <Quoted key={place} quote={block} />
        ),
      )}
    </div>
  );
}

const drawSpan = (span: Span) =>
  typeof span === "string" ? h("bdi", null, span) : h(span.type === "strong" ? "strong" : "code", null, span.text);

function Exact({ code: { text, language } }: { code: Code }) {
  return (
    <pre class="chat-code">
      {language === "diff" ? (
        text.split(/^/m).map((line) => h("span", { class: CHANGES[line.charAt(0)] }, <Visible text={line} />))
      ) : (
        <Visible text={text} />
      )}
    </pre>
  );
}

function Quoted({ quote: { label, markdown, voice } }: { quote: Quote }) {
  return (
    <figure class="chat-quote" data-voice={voice}>
      <figcaption class="row">
        <Icon name={VOICES[voice]} />
        {label.replace(OWN_SIGN, "")}
      </figcaption>
      <Markdown text={markdown} />
    </figure>
  );
}
