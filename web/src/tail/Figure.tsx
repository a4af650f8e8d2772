import type { Mood, Reaction } from "./mood.ts";

export type Pose = Mood | Reaction;

const SHUT = "M22.5 22.5q8 6 16 0";
const GLAD = "M23 24.5q7.5-11 15 0";
/** In place of the open eye. */
const EYES: Partial<Record<Pose, string>> = {
  dozing: SHUT,
  stalled: SHUT,
  success: GLAD,
  finish: GLAD,
  petted: GLAD,
  failure: "m37 16.5-9 5.5 9 5.5",
  dizzy: "M30.5 22a1.6 1.6 0 0 1 3.2 0 3.6 3.6 0 0 1-7.2 0 5.4 5.4 0 0 1 10.8 0",
};

const SMILE = "M18.5 32q5.5 5 11 0";
const GRIN = "M19 31.5h10a5 4.6 0 0 1-10 0Z";
const GASP = "M21.8 33.5a2.2 2.4 0 1 0 4.4 0 2.2 2.4 0 1 0-4.4 0";
const WOBBLE = "M17.5 34q1.6-2.5 3.25 0t3.25 0 3.25 0 3.25 0";
/** The logo's cursor is its mouth. */
const MOUTHS: Record<Pose, string> = {
  resting: "M19 33.2q5 2 10 0",
  watching: "M19 33.5h10",
  thinking: "m22 34 6-1",
  glum: "M19.5 35q4.5-3.5 9 0",
  dozing: "M22 34h4",
  stalled: "M22 34h4",
  calling: GASP,
  prompt: GASP,
  waking: GASP,
  success: SMILE,
  petted: SMILE,
  finish: GRIN,
  failure: WOBBLE,
  dizzy: WOBBLE,
};

const BANG = "M50 0v6.5m0 4.5v.1";
const SNORE = "M39 1h4l-4 4.5h4M47-3h6l-6 6.5h6";
const SIGNS: Partial<Record<Pose, string>> = {
  success: "m44 4.5 3.5 3.5 7-8",
  failure: "M47 2q4.5 6 3 8.5a3.5 3.5 0 0 1-6 0q-1.5-2.5 3-8.5Z",
  prompt: BANG,
  calling: BANG,
  dozing: SNORE,
  stalled: SNORE,
  petted: "M49 9c-9-6-3-11.5 0-7 3-4.5 9 1 0 7Z",
  dizzy: "M11 3h5m-2.5-2.5v5M22 0h5m-2.5-2.5v5M33 3h5m-2.5-2.5v5",
};

const CONFETTI = Array.from({ length: 14 }, (_, place) => ({
  "--x": `${((place * 5) % 14) * 0.33 - 2.6}em`,
  "--y": `${-0.9 - ((place * 3) % 5) * 0.3}em`,
  "--turn": `${place * 67 + 200}deg`,
  background: `var(--${["good", "warn", "info", "magenta", "cyan", "danger"][place % 6]})`,
}));

/** The logo, on feet. Its moving parts are boxes of their own, which a browser moves without painting again. */
export function Figure({ pose }: { pose: Pose }) {
  const [eye, sign] = [EYES[pose], SIGNS[pose]];
  return (
    <>
      <span class="tail-body">
        <svg viewBox="0 -4 56 50" aria-hidden="true">
          <path class="tail-tail" d="M44 34q8.5 0 7.5-9" />
          <path d="M15 41v3.5h-2.5M33 41v3.5h2.5" />
          <rect class="tail-skin" x="4" y="9" width="40" height="31.5" rx="10" />
          <path d="m10.5 16.5 6.5 5.5-6.5 5.5" />
          {eye ? (
            <path class="tail-lid" d={eye} />
          ) : (
            <g class="tail-eye">
              <path d="M21.5 22q9-13.5 18 0-9 13.5-18 0Z" />
              <g class="tail-pupil">
                <circle cx="30.5" cy="22" r="3.5" />
                <circle cx="31.7" cy="20.8" r="1.1" />
              </g>
            </g>
          )}
          <path class="tail-mouth" d={MOUTHS[pose]} />
          <path class="tail-cheeks" d="M10 32.5h3m22 0h3" />
        </svg>
      </span>
      {sign && (
        <span class="tail-sign">
          <svg viewBox="0 -4 56 50" aria-hidden="true">
            <path d={sign} />
          </svg>
        </span>
      )}
      {pose === "finish" && CONFETTI.map((style, place) => <i key={place} class="tail-confetti" style={style} />)}
    </>
  );
}
