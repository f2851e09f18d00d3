// Fills dist/ for `npm pack`: the library from the built site, and its type declarations.

import { execSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";

const site = "../py/handcue/assets/site";
if (!existsSync(`${site}/handcue.js`)) {
  console.error("The site is not built. Run `python3 serve.py` in the checkout first.");
  process.exit(1);
}
rmSync("dist", { recursive: true, force: true });
for (const name of ["handcue.js", "assets", "NOTICE.txt", "LICENSE.txt"]) {
  cpSync(`${site}/${name}`, `dist/${name}`, {
    recursive: true,
    filter: (path) => !path.endsWith(".br"),
  });
}
execSync("tsc -p tsconfig.types.json", { stdio: ["ignore", process.stderr, "inherit"] });
