import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { requestWords } from "../words/requests.ts";
import { asProse, codePoints, lineCount, type Piece, piecesOf } from "./pieces.ts";

/** Once a request is revealed, a ▓ in it is only itself. */
export const Revealed = createContext(false);

/** A text with a mark for whatever would not show, or would push the rest out of sight. */
export function Visible({ text, prose = false }: { text: string; prose?: boolean }) {
  const pieces = useMemo(() => piecesOf(prose ? asProse(text) : text), [text, prose]);
  return <>{pieces.map((piece, place) => (piece.kind === "plain" ? piece.text : <Mark key={place} {...piece} />))}</>;
}

function Mark({ kind, text }: Piece) {
  const r = requestWords();
  const revealed = useContext(Revealed);
  if (kind === "masked") return revealed ? text : <mark class="masked-span">{text}</mark>;
  const name =
    kind === "unprinted" ? codePoints(text) : kind === "lines" ? r.blankLines(lineCount(text)) : r.blanks(text.length);
  return <mark class="stand-in">{name}</mark>;
}
