import { language } from "../state/settings.ts";

const en = {
  recording: "Recording",
  about: "A recording of made-up agents.",
  aboutBriefly: "A recording.",
  install: "Install tailtower",
  inClone: "In a clone, run",
  again: "Play from the start",
  licences: "Licences",
  unloadable: "The recording did not load. Reload the page to try again.",
  onlyRecording: "Nothing was sent.",
  cannotAct:
    "This is a recording, so it stays as it is. With tailtower installed, you can do this with your own agents.",
  cannotSteer: "This is a recording. Install tailtower to steer your own agents.",
  otherSearch: 'This recording knows a few searches, with no filters: try coupon, invoice, retry or "rate limit".',
  otherReport: "This recording has usage for the periods above, with no filters and not by week or month.",
  notRecorded: "That is not in this recording. With tailtower installed, you get it for your own agents.",
};

const zh: typeof en = {
  recording: "录像",
  about: "这是虚构智能体的录像。",
  aboutBriefly: "这是录像。",
  install: "安装 tailtower",
  inClone: "在克隆的仓库中运行",
  again: "从头播放",
  licences: "许可证",
  unloadable: "录像未能加载，请刷新页面重试。",
  onlyRecording: "没有发送任何内容。",
  cannotAct: "这是一段录像，内容不会改变。安装 tailtower 后，就能对自己的智能体这样操作。",
  cannotSteer: "这是录像。安装 tailtower 后即可操控自己的智能体。",
  otherSearch: "录像中只有几个不带筛选的搜索：试试 导出、coupon、invoice 或 retry。",
  otherReport: "录像中只有上面几个时段的用量，不能筛选，也不能按周或按月查看。",
  notRecorded: "录像中没有这项内容。安装 tailtower 后，就能查看自己智能体的这些内容。",
};

export const siteWords = () => (language.value === "zh" ? zh : en);
