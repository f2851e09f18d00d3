/** What the build knows about the files in assets/. `handcue.site.runtime` writes it. */

import type { Backend, Quality } from "../recognizer/types.js";

export interface Asset {
  /** From the folder of handcue.js. The name holds the content's hash. */
  path: string;
  bytes: number;
}

export interface Network {
  name: string;
  file: Asset;
  /** Rewritten around that backend's faults. */
  webglFile: Asset;
  inputPx: number;
  /** [index, value] pairs of the output for the test pattern. */
  knownAnswer: [number, number][];
}

export interface Manifest {
  workers: Record<Backend | "python" | "probe", string>;
  interpreter: Asset;
  python: Record<"stdlib" | "numpy" | "core" | "foreground", Asset>;
  /** What only custom rules need. */
  pythonOnDemand: Record<"stdlib" | "numpy" | "micropip", Asset>;
  onnxruntime: Record<"wasm" | "webgpu", { binary: Asset; glue: Asset }>;
  networks: Record<Quality, Record<"keypoints" | "streamDetector" | "stillDetector", Network>>;
  packs: Record<string, Asset>;
}
