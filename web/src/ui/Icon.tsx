const RING = "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3Z";

/** Outlines on a grid of 16. */
const OUTLINES = {
  ring: RING,
  half: RING,
  dot: "",
  square: "",
  alert: "M8 2 1.5 13.5h13L8 2ZM8 6.5v3M8 11.5v.01",
  check: "m3 8.5 3.5 3.5L13 4.5",
  cross: "m4 4 8 8m0-8-8 8",
  broken: "M9.5 1.5 3.5 9h4l-1 5.5L12.5 7h-4l1-5.5Z",
  spinner: "M8 3a5 5 0 1 1-5 5",
  pause: "M6 4v8m4-8v8",
  replay: "M2.5 2.5V6H6M2.9 6a5.5 5.5 0 1 1 0 4",
  play: "M5 3v10l8-5-8-5Z",
  next: "M3.5 3.5v9L10 8 3.5 3.5Zm9 0v9",
  command: "m3 4.5 3.5 3.5L3 11.5M8.5 12H13",
  read: "M9 2H4v12h8.5V5.5L9 2v3.5h3.5",
  edit: "m10.5 2.5 3 3-7.5 7.5-3.5.5.5-3.5 7.5-7.5Z",
  delete: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5 5 13.5h6l.5-9",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Zm3.5 8 3 3",
  web: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM2 8h12M8 2c-3.5 3-3.5 9 0 12 3.5-3 3.5-9 0-12Z",
  subagent: "M4 2.5V8a2 2 0 0 0 2 2h7m-3-3 3 3-3 3",
  todo: "m2 4.5 1.5 1.5L6 3M2 11l1.5 1.5L6 9.5M9 4.5h5M9 11h5",
  question: "M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.2 8 8.7 8 10m0 3v.01",
  plan: "M3 4h10M3 8h10M3 12h6",
  job: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2Zm0 3v3l2 1.5",
  other: "m8 2 5.2 3v6L8 14l-5.2-3V5L8 2Z",
  thinking: "M8 2c.5 3.5 2.5 5.5 6 6-3.5.5-5.5 2.5-6 6-.5-3.5-2.5-5.5-6-6 3.5-.5 5.5-2.5 6-6Z",
  compact: "m5 2 3 3.5L11 2M5 14l3-3.5 3 3.5M3 8h10",
  pin: "M5.5 2h5M6.5 2v4L4 9.5h8L9.5 6V2M8 9.5V14",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  shield: "M8 1.5 2.5 3.5V8c0 3 2.5 5.3 5.5 6.5 3-1.2 5.5-3.5 5.5-6.5V3.5L8 1.5Z",
  sidebar: "M2 3h12v10H2V3Zm4 0v10",
  dockBelow: "M2 3h12v10H2V3Zm0 6.5h12",
  dockRight: "M2 3h12v10H2V3Zm8 0v10",
  collapse: "M4 8h8",
  folder: "M2 3.5h4L7.5 5H14v7.5H2v-9Z",
  chat: "M2.5 3h11v8H7l-3 2.5V11H2.5V3Z",
  agents: "M2.5 2.5h4v4h-4v-4Zm7 0h4v4h-4v-4Zm-7 7h4v4h-4v-4Zm7 0h4v4h-4v-4Z",
  pulse: "M1.5 8h3L6.5 3l3 10 2-5h3",
  chart: "M2 13.5h12M4 11V8m4 3V2.5M12 11V5.5",
  inbox: "M2 9l2-6h8l2 6v4H2V9Zm0 0h3.5l1 1.5h3l1-1.5H14",
  settings: "M2 4.5h7m3 0h2M10.5 3v3M2 11.5h2m3 0h7M5.5 10v3",
  lock: "M3.5 7h9v6.5h-9V7Zm2 0V5a2.5 2.5 0 0 1 5 0v2",
  key: "M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6Zm2.2.8L13.5 2.5M11 5l2 2",
  hourglass: "M3.5 2h9M3.5 14h9M5 2v2.5L11 11.5V14M11 2v2.5L5 11.5V14",
  flag: "M3.5 14V2.5h9L10.5 6l2 3.5h-9",
  power: "M8 2v6M4.8 4.5a5 5 0 1 0 6.4 0",
  collision: "M1.5 8h4.5M3.5 5 6.5 8l-3 3M14.5 8H10m2.5-3-3 3 3 3M8 2v2m0 8v2",
  back: "M10 3 5 8l5 5",
  down: "M8 3v10M4 9l4 4 4-4",
  copy: "M5.5 5.5h8v8h-8v-8Zm-3 5v-8h8",
  plus: "M8 3v10M3 8h10",
  send: "M8 13V3M4 7l4-4 4 4",
  image: "M2 3h12v10H2V3Zm0 8 3.5-3.5L9 11l2-2 3 3M10.5 6v.01",
  screen: "M2 3h12v8H2V3Zm3.5 10.5h5",
  machine: "M2.5 3h11v4h-11V3Zm0 6h11v4h-11V9ZM5 5v.01M5 11v.01",
  unplugged: "M6.5 4.5 8 3a3.5 3.5 0 0 1 5 5l-1.5 1.5m-2 2L8 13a3.5 3.5 0 0 1-5-5l1.5-1.5M2 2l12 12",
  phone: "M4.5 1.5h7v13h-7v-13ZM7.5 12h1",
  steer: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM2.2 7 8 8.5 13.8 7M8 8.5V14",
  owned: "m8 1.5 6.5 6.5L8 14.5 1.5 8 8 1.5Z",
  branch: "M4.5 2v12m0-3.5c0-3 7-1 7-5.5V3",
};
const SOLIDS: Partial<typeof OUTLINES> = {
  dot: "M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Z",
  half: "M8 3a5 5 0 0 0 0 10Z",
  square: "M4 4h8v8H4Z",
  owned: "m8 5 3 3-3 3-3-3Z",
};

export type IconName = keyof typeof OUTLINES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={OUTLINES[name]} />
      {name in SOLIDS && <path d={SOLIDS[name]} fill="currentColor" stroke="none" />}
    </svg>
  );
}

/** A prompt's chevron, and an eye above its cursor. */
export function Logo() {
  return (
    <svg class="logo" viewBox="1 5 33 22" aria-hidden="true">
      <path d="m3 8 7.5 8L3 24M17.5 24.5h12M14.5 13.5q9-11.5 18 0-9 11.5-18 0Z" />
      <circle cx="23.5" cy="13.5" r="2.6" />
    </svg>
  );
}
