// Usage: node snapshot-python.mjs FOLDER MODULE...
// FOLDER holds what handcue.site.pyodide.trim_python wrote. Imports the modules, and saves the snapshot.

import crypto from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "./import-source.mjs";

const [folder, ...modules] = process.argv.slice(2);
const { makeSnapshot } = await importSource("workers/python/snapshot.ts");

const sources = Object.entries(JSON.parse(readFileSync(join(folder, "libraries.json"), "utf8")));
const libraries = Object.fromEntries(
  sources.map(([path, name]) => [path, new WebAssembly.Module(readFileSync(join(folder, name)))]),
);

// With the clock and chance fixed, the snapshot, and so its name, is the same on every build.
process.env.TZ = "UTC";
Date.now = performance.now = () => 0;
crypto.randomFillSync = (bytes) => bytes.fill(0);
const config = {
  stdLibURL: join(folder, "stdlib.zip"),
  env: { PYTHONHASHSEED: "0", LANG: "C.UTF-8" },
  _sysExecutable: "python",
  fsInit(FS, { sitePackages }) {
    const root = join(folder, "site-packages");
    for (const name of readdirSync(root, { recursive: true }).sort()) {
      const path = `${sitePackages}/${name.replaceAll("\\", "/")}`;
      if (/\.(pyc|so)$/.test(name)) FS.writeFile(path, readFileSync(join(root, name)));
      else FS.mkdir(path);
    }
  },
};
const preload = `from handcue.site.pyodide.on_demand import preload; preload(${JSON.stringify(modules)})`;
try {
  const { header, body } = await makeSnapshot(config, libraries, (pyodide) =>
    pyodide.runPython(preload),
  );
  writeFileSync(join(folder, "snapshot-header.json"), header);
  writeFileSync(join(folder, "snapshot.bin"), Buffer.from(await body.arrayBuffer()));
} catch (error) {
  // Left uncaught, it would print a megabyte of Pyodide's own source.
  console.error(error.message);
  process.exit(1);
}
