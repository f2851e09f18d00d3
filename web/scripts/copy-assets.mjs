#!/usr/bin/env node

import { cpSync } from "node:fs";
import { join } from "node:path";

const [folder, ...extra] = process.argv.slice(2);
if (!folder || folder.startsWith("-") || extra.length) {
  console.error("Usage: handcue-assets DIR\nCopies handcue.js and its assets into DIR.");
  process.exit(2);
}
for (const name of ["handcue.js", "assets", "NOTICE.txt", "LICENSE.txt"]) {
  cpSync(new URL(`../dist/${name}`, import.meta.url), join(folder, name), { recursive: true });
}
console.log(`Copied handcue to ${folder}. Set assetBase to the URL that serves this folder.`);
