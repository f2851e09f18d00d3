// Usage: node slim-onnxruntime.mjs NETWORKS.json OUT.wasm
// Runs each network as a worker would, and saves onnxruntime with only the code that ran.
// NETWORKS.json lists pairs of a network's entry in the manifest and its file.

import { readFileSync, writeFileSync } from "node:fs";
import * as ort from "onnxruntime-web/wasm";
import { importSource } from "./import-source.mjs";

const [listed, out] = process.argv.slice(2);
const { functionsThatRan, instrumented, slimmed } = await importSource(
  "workers/slim-runtime/slimming.ts",
);
const { pixelDevice } = await importSource("workers/inference/pixel-device.ts");

const stem = new URL(
  "../node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded",
  import.meta.url,
);
const whole = new Uint8Array(readFileSync(new URL(`${stem}.wasm`)));
Object.assign(ort.env.wasm, {
  numThreads: 1,
  wasmBinary: instrumented(whole),
  wasmPaths: { mjs: `${stem}.mjs` },
});
ort.env.logLevel = "error";
let instance;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...given) => {
  const made = await instantiate(...given);
  instance = made.instance;
  return made;
};

const device = pixelDevice(ort, "wasm");
for (const [network, path] of JSON.parse(readFileSync(listed, "utf8"))) {
  await device.load(network, new Uint8Array(readFileSync(path)));
  // A later pass reuses the first one's plan of memory, which takes other code.
  for (const shade of [(index) => index % 251, () => 0, () => 255]) {
    const data = new Uint8ClampedArray(4 * network.inputPx ** 2).map((_, index) => shade(index));
    await device.runOn(network, { data });
  }
}
writeFileSync(out, slimmed(whole, functionsThatRan(instance)));
