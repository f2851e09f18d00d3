// Usage: node bundle.mjs PLAN.json OUT_DIR. Bundles the workers, handcue.js and the live page.
// The plan holds the manifest so far, and the hash of each file that is in the site already.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const web = fileURLToPath(new URL("..", import.meta.url));
const { manifest, hashes } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const outdir = resolve(process.argv[3]);

async function bundle(entryPoints, options = {}) {
  const { outputFiles } = await build({
    entryPoints,
    outdir,
    absWorkingDir: web,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    // Safari 15 cannot parse these, and has to get as far as being told that it is too old.
    supported: { "class-static-blocks": false },
    write: false,
    logLevel: "error",
    ...options,
  }).catch(() => process.exit(1));
  return outputFiles.map(({ path: pattern, contents }) => {
    const hash = createHash("sha256").update(contents).digest("hex");
    const path = pattern.replace(/HASH\.js$/, `${hash.slice(0, 12)}.js`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
    const sitePath = relative(outdir, path).replaceAll("\\", "/");
    hashes[sitePath] = hash;
    return sitePath;
  });
}

const workerNames = [
  "brotli",
  "python/python",
  "inference/wasm",
  "inference/webgl",
  "inference/webgpu",
];
const lock = JSON.parse(readFileSync(join(web, "node_modules/pyodide/pyodide-lock.json"), "utf8"));
// Pyodide has no setting that keeps it from its wasm-gc trampoline. Without one it calls through JS.
const optionalTrampoline = {
  name: "optional-trampoline",
  setup: ({ onLoad }) =>
    onLoad({ filter: /pyodide\.asm\.mjs$/ }, ({ path }) => {
      const [source, start] = [readFileSync(path, "utf8"), "function getPyEMTrampolinePtr(){"];
      if (!source.includes(start)) throw new Error("Pyodide's trampoline has moved.");
      return { contents: source.replace(start, `${start}if(Module.avoidWasmGc)return 0;`) };
    }),
};
const workers = await bundle(
  workerNames.map((name) => `src/workers/${name}.ts`),
  {
    entryNames: "assets/[name]-worker.HASH",
    // onnxruntime's glue stays a file of its own, which its threads start from.
    conditions: ["onnxruntime-web-use-extern-wasm"],
    external: ["node:*", "ws"],
    plugins: [optionalTrampoline],
    define: { PYODIDE_INFO: JSON.stringify(lock.info) },
  },
);
manifest.workers = Object.fromEntries(workers.map((path) => [basename(path).split("-")[0], path]));
await bundle({ handcue: "src/index.ts" }, { define: { MANIFEST: JSON.stringify(manifest) } });

// The pages import handcue.js as any other site would.
const library = {
  name: "library",
  setup: ({ onResolve }) =>
    onResolve({ filter: /index\.js$/ }, ({ resolveDir, path }) =>
      resolve(resolveDir, path) === join(web, "src", "index.js")
        ? { path: "../handcue.js", external: true }
        : undefined,
    ),
};
await bundle(
  { "page/main": "src/page/main.ts", "page/page": "src/page/styles/page.css" },
  { plugins: [library], external: ["*.woff2"], define: { MANIFEST: JSON.stringify(manifest) } },
);
await bundle(["src/page/examples/*.ts"], { plugins: [library], entryNames: "examples/[name]" });
await bundle(["src/page/offline/service-worker.ts"], {
  format: "iife",
  define: { SITE_FILES: JSON.stringify(hashes) },
});
