import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";
import { LICENCES, otherLicences } from "./licences.ts";
import { manifest } from "./src/webapp/manifest.ts";

/** The manifest and the service worker keep their addresses from one version to the next. */
const webApp: Plugin = {
  name: "web-app",
  apply: "build",
  buildStart() {
    this.emitFile({ type: "chunk", id: "src/webapp/service-worker.ts", fileName: "service-worker.js" });
  },
  generateBundle() {
    const icon = (name: string) =>
      `/${this.getFileName(this.emitFile({ type: "asset", name, source: readFileSync(`src/webapp/icons/${name}`) }))}`;
    this.emitFile({ type: "asset", fileName: "app.webmanifest", source: JSON.stringify(manifest(icon)) });
  },
  // A proxy with a login of its own wants its cookie, which a browser leaves out unless told.
  transformIndexHtml: () => [
    {
      tag: "link",
      attrs: { rel: "manifest", href: "/app.webmanifest", crossorigin: "use-credentials" },
      injectTo: "head",
    },
  ],
};

export default defineConfig({
  plugins: [otherLicences, webApp],
  build: {
    outDir: "../src/tailtower/server/page",
    emptyOutDir: true,
    // The content security policy allows no font or script as a data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: LICENCES },
  },
});
