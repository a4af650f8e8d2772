import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";
import { otherLicences } from "./licences.ts";
import product from "./vite.config.ts";

const POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:";

const otherEntry: Plugin = {
  name: "other-entry",
  transformIndexHtml: {
    order: "pre",
    handler: (html) => ({
      html: html.replace("/src/main.tsx", "/src/site/main.tsx"),
      tags: [
        { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY } },
        {
          tag: "link",
          attrs: { rel: "preload", href: "recording.bin", as: "fetch", crossorigin: true, "vite-ignore": true },
          injectTo: "head",
        },
      ],
    }),
  },
};

/** The page as a static site. scripts/build_site.py runs this, and adds the recording. */
export default defineConfig({
  base: "./",
  plugins: [otherLicences, otherEntry],
  resolve: {
    alias: { "./address.ts": fileURLToPath(new URL("src/site/address.ts", import.meta.url)) },
  },
  // The page does without both. A worker's requests would pass the player by.
  define: { SharedWorker: "undefined", "navigator.serviceWorker": "undefined" },
  build: { ...product.build, outDir: "../dist/site" },
});
