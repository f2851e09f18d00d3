import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const web = fileURLToPath(new URL("..", import.meta.url));

/** Imports one of the TypeScript modules in src/, which Node cannot do by itself. */
export async function importSource(path) {
  const outfile = join(web, "node_modules/.cache/handcue", `${basename(path, ".ts")}.mjs`);
  const entryPoints = [join(web, "src", path)];
  await build({ entryPoints, outfile, bundle: true, packages: "external", format: "esm" });
  return import(pathToFileURL(outfile));
}
