// Copies the libraries that the editor ships out of node_modules. With --check, only compares.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const STATIC = "api/editor/static";
const COPIED = {
  "lit-html":
    "LICENSE lit-html.js directive.js directive-helpers.js directives/keyed.js directives/live.js directives/repeat.js",
  "lucide-static": "LICENSE",
  "swagger-ui-dist": "LICENSE NOTICE swagger-ui-bundle.js swagger-ui-bundle.js.LICENSE.txt swagger-ui.css",
};

const read = (path) => readFileSync(path, "utf8");
const withoutSourceMap = (text) => text.replace(/\/[/*]# sourceMappingURL=\S+\s*$/, "");

/** One sprite of the icons that `IconName` lists, so that the type checker catches a missing one. */
function sprite() {
  const [, union] = read(`${STATIC}/js/types.d.ts`).match(/type IconName =([^;]+);/);
  const symbols = union.match(/[\w-]+/g).map((name) => {
    const [, shapes] = read(`node_modules/lucide-static/icons/${name}.svg`).match(/<svg[^>]*>(.*)<\/svg>/s);
    return `<symbol id="${name}" viewBox="0 0 24 24">${shapes.replace(/\s*\n\s*/g, "")}</symbol>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg">\n${symbols.join("\n")}\n</svg>\n`;
}

const files = { "lucide-static/icons.svg": sprite() };
for (const [library, names] of Object.entries(COPIED)) {
  for (const name of names.split(" ")) {
    files[`${library}/${name}`] = withoutSourceMap(read(`node_modules/${library}/${name}`));
  }
}

for (const [name, text] of Object.entries(files)) {
  const path = `${STATIC}/vendor/${name}`;
  if (existsSync(path) && read(path) === text) continue;
  if (process.argv.includes("--check")) throw new Error(`${path} is out of date: npm run vendor`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
