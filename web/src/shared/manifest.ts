/** What the build knows about the files in assets/. `handcue.site.runtime` writes it. */

import type { Backend, Quality } from "./types.js";

export interface Asset {
  /** From the folder of handcue.js. The name holds the content's hash. */
  path: string;
  bytes: number;
  /** The size of its twin, whose path ends in `.br`. */
  brotliBytes: number;
}

export interface Network {
  name: string;
  files: Record<Backend, Asset>;
  /** The backends whose file is from `handcue.site.networks.wasm_networks`, and not plain ONNX. */
  preparedFor: Backend[];
  /** Whether it takes several crops at once. */
  takesBatches: boolean;
  inputPx: number;
  outputShape: number[];
  /** [index, value] pairs of the output for the test pattern. */
  knownAnswer: [number, number][];
}

export interface Manifest {
  workers: Record<Backend | "python" | "brotli", string>;
  brotliDecoder: Asset;
  interpreter: Asset;
  /** numpy's extension modules, by the path that Python imports them from. */
  libraries: Record<string, Asset>;
  python: Record<"snapshotHeader" | "snapshot" | "foreground", Asset>;
  /** What Python starts from in an engine that the snapshot does not fit. */
  plainPython: Record<"stdlib" | "packages", Asset>;
  /** What only custom rules need. */
  pythonOnDemand: Record<"stdlib" | "numpy" | "micropip", Asset>;
  /** A binary is cut into parts if it is too large for some hosts. */
  onnxruntime: Record<"wasm" | "webgpu", { binary: Asset[]; glue: Asset }>;
  /** The binary for WASM, with only the code that our networks run on one thread. */
  slimOnnxruntime: Record<"binary" | "whole", Asset>;
  networks: Record<Quality, Record<"keypoints" | "largeKeypoints" | "detector", Network>>;
  packs: Record<string, Asset>;
}
