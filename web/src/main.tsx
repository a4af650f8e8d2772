import "./styles/themes.css";
import "./styles/tokens.css";
import "./styles/base.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { restoreSignIn } from "./api/signIn.ts";
import { playBoot } from "./effects/flourishes.ts";
import { startNotifying } from "./inbox/notify.ts";
import { countInTab } from "./inbox/tab.ts";
import { zoom } from "./layout/arrangement.ts";
import { App } from "./shell/App.tsx";
import { paceDrawing } from "./shell/drawing.ts";
import { catalog } from "./state/catalog.ts";
import { motion, strength, theme } from "./state/settings.ts";
import { startLink } from "./stream/link.ts";
import { startWebApp } from "./webapp/install.ts";
import { words } from "./words/index.ts";

paceDrawing();

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  document.documentElement.toggleAttribute("data-motion", motion.value);
  document.documentElement.style.setProperty("--strength", String(strength.value / 100));
  document.documentElement.style.fontSize = `${zoom.value}%`;
  document.documentElement.lang = words().locale;
});

startWebApp();
playBoot();
countInTab();
startNotifying();
void restoreSignIn();
startLink();
catalog.start();
render(<App />, document.body);
