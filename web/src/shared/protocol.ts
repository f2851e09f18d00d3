/** The calls that the page's thread and the workers make on each other. */

import type { Manifest, Network } from "./manifest.js";
import type { HandEvent, Result } from "./result.js";
import type { Backend, Extras, TeachResult } from "./types.js";

export type Bytes = Uint8Array<ArrayBuffer>;
export type Frame = ImageBitmap | VideoFrame;

/** A frame's pixels. A worker keeps its copies of them for as long as `id` stays the same. */
export interface Picture {
  id: number;
  frame: Frame;
  width: number;
  height: number;
}

/** `handcue.core.detection.requests.Request`, as JSON gives it. */
export type CropRequest = [
  network: string,
  crop: [centerXPx: number, centerYPx: number, sizePx: number, rotationRad: number],
  inputPx: number,
  replicateBorder: boolean,
];

export interface NetworkWorker {
  /** `wholeUrl` is given with a slim module, and names the binary that has the rest of the code. */
  start(
    runtime: { module: WebAssembly.Module; glueUrl: string; wholeUrl?: string } | undefined,
    threads: number,
  ): void;
  load(network: Network, model: Bytes): void;
  /** Checks the network's known answer, and gives the time of a pass in milliseconds. */
  examine(network: Network, timedPasses: number): number;
  /** Answers the calls of a `PixelWorker` or a `FrameWorker` on this port. */
  serve(port: MessagePort): void;
}

/** A network worker on WASM or WebGL. Its crops are cut for it. */
export interface PixelWorker {
  infer(network: string, rgba: Uint8ClampedArray): Float32Array;
  ping(): void;
}

/** A network worker on WebGPU, which cuts its own crops. */
export interface FrameWorker {
  /** The outputs end to end. The frame comes back, because it can be in one thread only. */
  infer(picture: Picture, requests: CropRequest[]): { frame: Frame; outputs: Float32Array };
  forgetPicture(): void;
}

export interface Rule {
  /** The file's name, which tells a wheel from source. */
  name: string;
  content: Bytes;
}

/** Everything that the Python core is told, so that a new worker can be told it again. */
export interface Settings {
  options: Record<string, unknown>;
  /** Whether a name in the option `only` that is no active gesture is refused. */
  checksOnly: boolean;
  pack: Bytes;
  rules: Rule[];
  recording: string | null;
}

export interface Configured {
  gestures: string[];
  lesson: TeachResult | null;
}

export interface PythonRuntime {
  interpreter: WebAssembly.Module;
  /** Compiled extension modules, by the path that Python imports them from. */
  libraries: Record<string, WebAssembly.Module>;
  snapshotHeader: Bytes;
  foreground: Bytes;
  urls: OnDemandUrls;
}

export type PlainPython = Record<keyof Manifest["plainPython"], Bytes>;

/** `handcue.core.detection.networks.LargeNetworkUse` */
export type LargeNetworkUse = "never" | "when needed" | "always";

export interface PythonWorker {
  /** Links Python, and then waits for `receiveSnapshot`. False if that does not fit this engine. */
  startFromSnapshot(runtime: PythonRuntime): boolean;
  receiveSnapshot(body: Bytes): void;
  startPlain(runtime: PythonRuntime, files: PlainPython): void;
  connect(worker: string, backend: Backend, port: MessagePort): void;
  /** From now on that worker gets requests for this network. */
  assign(worker: string, network: string): void;
  useLargeNetwork(use: LargeNetworkUse): void;
  configure(settings: Settings): Configured;
  /** A null timestamp marks a still. */
  process(picture: Picture, timestampMs: number | null, extras: Extras): Result;
  reset(): HandEvent[];
  ping(): void;
}

export type OnDemandUrls = Record<keyof Manifest["pythonOnDemand"], string>;

export interface BrotliWorker {
  start(decoder: WebAssembly.Module): void;
  decompress(compressed: Bytes): Bytes;
}

/** What a worker says unasked. */
export type Notice =
  | { type: "loaded" }
  | { type: "alive"; lock: string }
  | { type: "lost"; message: string }
  /** A photo waits until `useLargeNetwork` is called. */
  | { type: "needsLargeNetwork" }
  /** Python imports, downloads or installs something, which must not be taken for an endless rule. */
  | { type: "importing" }
  | { type: "installing"; active: boolean };
