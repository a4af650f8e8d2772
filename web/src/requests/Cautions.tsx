import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Request } from "../api/types.ts";
import { lock, whyFailed } from "../steering/act.ts";
import { Locked } from "../steering/Locked.tsx";
import { Icon } from "../ui/Icon.tsx";
import { fleetWords } from "../words/fleet.ts";
import { requestWords } from "../words/requests.ts";
import { textsOf } from "./difference.ts";
import { MASK, piecesOf } from "./pieces.ts";

interface Props {
  host: string | null;
  request: Request;
  revealed: boolean;
  onReveal: (request: Request | null) => void;
}

/** They stand by the buttons, since what they point to may be scrolled away. */
export function Cautions({ host, request, revealed, onReveal }: Props) {
  const r = requestWords();
  const [problem, setProblem] = useState<string | null>(null);
  const { masks, unprinted } = useMemo(() => {
    const { command, cwd, paths, changes, input, plan, questions } = textsOf(request);
    const pieces = piecesOf([command, cwd, paths, changes, input].join("\n"));
    return {
      masks: [command, cwd, paths, changes, input, plan, questions].some((text) => text.includes(MASK)),
      unprinted: pieces.some(({ kind }) => kind === "unprinted"),
    };
  }, [request]);
  const flip = () => {
    setProblem(null);
    if (revealed) return onReveal(null);
    api.reveal(request.id).then(onReveal, (error) => setProblem(whyFailed(error)));
  };
  return (
    <>
      {unprinted && (
        <p class="caution row toned" data-tone="warn">
          <Icon name="alert" />
          {r.hasUnprinted}
        </p>
      )}
      {masks && (
        <div class="caution row toned" data-tone="warn">
          <Icon name="shield" />
          <span role="status">{problem ?? (revealed ? r.isRevealed : r.hasMasks)}</span>
          {host ? (
            <span>{fleetWords().revealThere(host)}</span>
          ) : lock.value ? (
            <Locked label={r.reveal} />
          ) : (
            <button type="button" class="button outlined" onClick={flip}>
              {revealed ? r.maskAgain : r.reveal}
            </button>
          )}
        </div>
      )}
    </>
  );
}
