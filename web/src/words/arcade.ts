import { language } from "../state/settings.ts";

type NameAndKeys = [name: string, keys: string];

const en = {
  arcade: "Tail's games",
  play: "Play",
  handBack: "Hand back",
  next: "Next game",
  close: "Close the game",
  resume: "Resume",
  again: "Play again",
  paused: "Paused",
  needed: "An agent needs you",
  failed: "This game did not load. Reload the page to try again.",
  tailPlays: (name: string) => `Tail plays ${name}`,
  youPlay: (name: string, keys: string) => `You play ${name}. ${keys}. Esc hands back`,
  leave: "N next game · Esc hand back",
  leaveText: "PgDn next game · Esc hand back",
  typeHere: "Type here",
  figure: { score: "Score", level: "Level", lives: "Lives", best: "Best" },
  over: { lost: "Game over", won: "You win", drawn: "A draw" },
  tailOver: { lost: "Game over", won: "Tail wins", drawn: "A draw" },
  result: (score: number, best: number) => `Score ${score} · Best ${best}`,
  newBest: (score: number) => `Score ${score} · A new best`,
  key: { left: "Left", up: "Up", down: "Down", right: "Right", space: "Space" },
  games: {
    snake: ["Snake", "Arrows turn"],
    blocks: ["Blocks", "← → move · ↑ turn · ↓ lower · Space drop"],
    chess: ["Chess", "Arrows choose a square · Space picks and moves"],
    chomper: ["Chomper", "Arrows turn"],
    runner: ["Runner", "Space or ↑ jump · ↓ duck"],
    rhythm: ["Rhythm", "Space or ↑ jump · hold to fly the ship"],
    flap: ["Flap", "Space or ↑ flap"],
    invaders: ["Invaders", "← → move · Space fire"],
    bricks: ["Bricks", "← → move · Space serve"],
    typing: ["Typing", "Type the commands before they land"],
  } satisfies Record<string, NameAndKeys>,
};

const zh: typeof en = {
  arcade: "Tail 的游戏",
  play: "我来玩",
  handBack: "交还",
  next: "下一款游戏",
  close: "关闭游戏",
  resume: "继续",
  again: "再来一局",
  paused: "已暂停",
  needed: "有智能体需要你",
  failed: "这款游戏未能加载。请刷新页面重试。",
  tailPlays: (name) => `Tail 在玩${name}`,
  youPlay: (name, keys) => `你在玩${name}。${keys}。按 Esc 交还`,
  leave: "N 换游戏 · Esc 交还",
  leaveText: "PgDn 换游戏 · Esc 交还",
  typeHere: "在此输入",
  figure: { score: "得分", level: "关卡", lives: "生命", best: "最高" },
  over: { lost: "游戏结束", won: "你赢了", drawn: "平局" },
  tailOver: { lost: "游戏结束", won: "Tail 赢了", drawn: "平局" },
  result: (score, best) => `得分 ${score} · 最高 ${best}`,
  newBest: (score) => `得分 ${score} · 新纪录`,
  key: { left: "左", up: "上", down: "下", right: "右", space: "空格" },
  games: {
    snake: ["贪吃蛇", "方向键转向"],
    blocks: ["落方块", "← → 移动 · ↑ 旋转 · ↓ 下移 · 空格落底"],
    chess: ["国际象棋", "方向键选格 · 空格选子、落子"],
    chomper: ["迷宫吃豆", "方向键转向"],
    runner: ["跑酷", "空格或 ↑ 跳跃 · ↓ 下蹲"],
    rhythm: ["节奏跳跃", "空格或 ↑ 跳跃 · 按住让飞船上升"],
    flap: ["扑翼小鸟", "空格或 ↑ 振翅"],
    invaders: ["入侵者", "← → 移动 · 空格开火"],
    bricks: ["打砖块", "← → 移动 · 空格发球"],
    typing: ["打字", "在命令落地前把它敲出来"],
  },
};

export const arcadeWords = () => (language.value === "zh" ? zh : en);

export function gameWords(name: string): NameAndKeys {
  const games: Record<string, NameAndKeys> = arcadeWords().games;
  return games[name] ?? [name, ""];
}
