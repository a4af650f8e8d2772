import { readdirSync, readFileSync } from "node:fs";
import type { Plugin } from "vite";

export const LICENCES = "licences.txt";

/** An asset's path in node_modules, or the id of a helper that the build tool wrote into the bundle. */
const OWNER = /(?<=node_modules\/)(@[^/]+\/)?[^/]+|(?<=^\0)(vite|rolldown)(?=\/)/;

function notice(name: string): string {
  const folder = `node_modules/${name}`;
  const { version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, and has no licence file to go with it`);
  // Vite's goes on with its own dependencies, of which the page gets none.
  const [text = ""] = readFileSync(`${folder}/${file}`, "utf8").split("# Licenses of bundled dependencies");
  return `\n## ${name} - ${version} (${license})\n\n${text.trim()}\n`;
}

/** Vite lists the packages whose modules it bundles. This adds the rest: fonts, and the build tools' own helpers. */
export const otherLicences: Plugin = {
  name: "other-licences",
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      const list = bundle[LICENCES];
      if (list?.type !== "asset") throw new Error(`Vite wrote no ${LICENCES}`);
      const origins = Object.values(bundle).flatMap((file) =>
        file.type === "asset" ? file.originalFileNames : file.moduleIds.filter((id) => id.startsWith("\0")),
      );
      const names = new Set(origins.flatMap((origin) => OWNER.exec(origin)?.[0] ?? []));
      list.source += [...names].sort().map(notice).join("");
    },
  },
};
