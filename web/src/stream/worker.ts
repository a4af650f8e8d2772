import { Hub, type Tab } from "./hub.ts";

const hub = new Hub();

addEventListener("connect", (event) => {
  for (const port of (event as MessageEvent).ports) {
    const tab: Tab = (message) => port.postMessage(message);
    port.onmessage = ({ data }) => hub.hear(tab, data);
  }
});
