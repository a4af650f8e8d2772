import { Icon } from "../ui/Icon.tsx";
import { arcadeWords } from "../words/arcade.ts";
import type { Cabinet } from "./cabinet.ts";

export function Scores({ cabinet }: { cabinet: Cabinet }) {
  const t = arcadeWords();
  const figures = {
    score: cabinet.score.value,
    level: cabinet.level.value,
    lives: cabinet.lives.value,
    best: Math.floor(cabinet.entry.value.best.value) || undefined,
  };
  return (
    <dl class="arcade-scores">
      {(["score", "level", "lives", "best"] as const).map(
        (name) =>
          figures[name] !== undefined && (
            <div key={name} data-figure={name}>
              <dt>{t.figure[name]}</dt>
              <dd>{figures[name]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

interface NoticeProps {
  cabinet: Cabinet;
  needed: boolean;
  onResume(): void;
}

/** Says over the field why nothing moves. Only a person's game is read out. */
export function Notice(props: NoticeProps) {
  const player = props.cabinet.player.value;
  const ended = (player === "person" && props.cabinet.over.value) || undefined;
  return (
    <div class="arcade-notice" data-ended={ended} aria-live={player === "tail" ? "off" : "polite"}>
      <Reason {...props} />
    </div>
  );
}

function Reason({ cabinet, needed, onResume }: NoticeProps) {
  const t = arcadeWords();
  const over = cabinet.over.value;
  const player = cabinet.player.value;
  if (cabinet.failed.value) return <p>{t.failed}</p>;
  if (needed) {
    return (
      <>
        <b>{t.paused}</b>
        <p class="row toned" data-tone="warn">
          <Icon name="alert" />
          {t.needed}
        </p>
      </>
    );
  }
  if (player === "tail" || (!over && player === "person")) return null;
  const score = cabinet.score.value;
  const best = Math.floor(cabinet.entry.value.best.value);
  return (
    <>
      <b>{over ? t.over[over] : t.paused}</b>
      {over && <p>{cabinet.beatBest.value && score === best ? t.newBest(score) : t.result(score, best)}</p>}
      <button
        type="button"
        class="button primary"
        disabled={player === "person" && !cabinet.ready.value}
        onClick={onResume}
      >
        {over ? t.again : t.resume}
        {player === "person" && <kbd>{t.key.space}</kbd>}
      </button>
    </>
  );
}
