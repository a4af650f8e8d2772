import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";
import { manifest } from "./src/webapp/manifest.ts";

/** Vite lists the licences of bundled code only. The fonts' must travel with them too. */
export const fontLicences: Plugin = {
  name: "font-licences",
  generateBundle() {
    for (const font of ["inter", "jetbrains-mono"]) {
      const source = readFileSync(`node_modules/@fontsource-variable/${font}/LICENSE`);
      this.emitFile({ type: "asset", fileName: `licences/${font}.txt`, source });
    }
  },
};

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
  plugins: [fontLicences, webApp],
  build: {
    outDir: "../src/tailtower/server/page",
    emptyOutDir: true,
    // The content security policy allows no font or script as a data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licences/code.md" },
  },
});
