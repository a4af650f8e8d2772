import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { words } from "../words/index.ts";
import "./markdown.css";

/** Longer text shows as written: some shapes of input take the parser quadratic time. */
const LONGEST = 50_000;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

/** Markdown as elements. No string is ever handed to the page as HTML, and nothing is fetched. */
export function Markdown({ text }: { text: string }) {
  const drawn = useMemo(() => {
    try {
      return text.length > LONGEST ? null : draw(Lexer.lex(text, { gfm: true, breaks: true }));
    } catch {
      // Nested so deeply that the parser ran out of stack.
      return null;
    }
  }, [text]);
  return <div class="markdown">{drawn ?? <p class="as-written">{text}</p>}</div>;
}

const draw = (tokens: Token[]): ComponentChildren[] => tokens.map((token) => drawToken(token as MarkedToken));

function drawToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? draw(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{draw(token.tokens)}</p>;
    case "heading":
      // One level for all: a reply may begin at any depth, and the page's outline must have no gaps.
      return <h3 data-depth={token.depth}>{draw(token.tokens)}</h3>;
    case "strong":
    case "em":
    case "blockquote":
      return h(token.type, null, draw(token.tokens));
    case "del":
      // One tilde is more often a home folder or "about" than a deletion.
      return token.raw.startsWith("~~") ? <del>{draw(token.tokens)}</del> : ["~", draw(token.tokens), "~"];
    case "br":
    case "hr":
      return h(token.type, null);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <pre data-language={token.lang || undefined}>{token.text}</pre>;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{draw(token.items)}</ol> : <ul>{draw(token.items)}</ul>;
    case "list_item":
      return <li>{draw(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return hasSpareCells(token) ? <AsWritten text={token.raw} /> : <Table table={token} />;
    case "link":
      return <Link link={token} />;
    case "image":
      return <ImageNote image={token} />;
    case "html":
      return token.block ? <AsWritten text={token.raw} /> : token.raw;
  }
}

function decodeEntities(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) => new DOMParser().parseFromString(entity, "text/html").body.textContent);
}

function Link({ link }: { link: Tokens.Link }) {
  if (!SAFE_LINK.test(link.href)) return <span title={link.href}>{draw(link.tokens)}</span>;
  return (
    <a href={link.href} title={link.href} target="_blank" rel="noopener noreferrer">
      {draw(link.tokens)}
    </a>
  );
}

function ImageNote({ image }: { image: Tokens.Image }) {
  return (
    <span class="aside" title={image.href}>
      [{words().image}
      {image.text && words().colon + image.text}]
    </span>
  );
}

function AsWritten({ text }: { text: string }) {
  return <p class="as-written">{text.trimEnd()}</p>;
}

/** The parser drops the cells that a row has beyond its header's. */
function hasSpareCells({ raw, header, rows }: Tokens.Table): boolean {
  const content = (text: string) => text.replace(/[\s|:\\-]/g, "");
  const cells = [header, ...rows].flat().map(({ text }) => text);
  return content(raw) !== content(cells.join(""));
}

function Table({ table }: { table: Tokens.Table }) {
  const row = (cells: Tokens.TableCell[]) =>
    h(
      "tr",
      null,
      cells.map((cell) => h(cell.header ? "th" : "td", { "data-align": cell.align }, draw(cell.tokens))),
    );
  return (
    <div class="table">
      <table>
        <thead>{row(table.header)}</thead>
        <tbody>{table.rows.map(row)}</tbody>
      </table>
    </div>
  );
}
