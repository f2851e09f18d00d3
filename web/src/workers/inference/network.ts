/** What the network workers of all backends have in common. */

import type { Env, InferenceSessionFactory, Tensor } from "onnxruntime-common";
import type { Network } from "../../shared/manifest.js";
import type { Bytes, NetworkWorker } from "../../shared/protocol.js";
import { answerCalls } from "../../shared/rpc.js";
import { Serial } from "../../shared/serial.js";
import { blockingDownload } from "../blocking-download.js";
import { injectCompiledWasm } from "../inject-compiled-wasm.js";
import { announceLife } from "../notices.js";
import { fallBackOnWhole } from "../slim-runtime/fallback.js";
import { isKnownAnswer, testPattern } from "./known-answer.js";

const LONGEST_TIMING_MS = 500;

export interface OnnxRuntime {
  env: Env;
  InferenceSession: InferenceSessionFactory;
  Tensor: typeof Tensor;
}

export interface Device {
  load(network: Network, file: Bytes): Promise<void>;
  /** One whole pass, by the way that a stream's frames take. */
  runOn(network: Network, image: ImageData): Promise<Float32Array>;
  serve(port: MessagePort): void;
}

/** onnxruntime runs one thing at a time. */
export const turns = new Serial();

export function serveNetworks({ env }: OnnxRuntime, device: Device): void {
  answerCalls<NetworkWorker>(self, {
    start(runtime, threads) {
      env.logLevel = "error";
      env.wasm.numThreads = threads;
      if (!runtime) return;
      const { module, glueUrl, wholeUrl } = runtime;
      injectCompiledWasm(module, {
        onInstance(instance, imports) {
          if (wholeUrl) fallBackOnWhole(instance, imports, () => blockingDownload(wholeUrl));
        },
      });
      env.wasm.wasmPaths = { mjs: glueUrl };
    },
    load: (...args) => turns.run(() => device.load(...args)),
    examine: (...args) => examine(device, ...args),
    serve: device.serve,
  });
  announceLife();
}

/** Each pass takes a turn of its own, so that a stream's frames get through between them. */
async function examine(device: Device, network: Network, timedPasses: number): Promise<number> {
  const image = testPattern(network);
  if (!isKnownAnswer(network, await turns.run(() => device.runOn(network, image)))) {
    throw new Error(`The GPU gives wrong answers for ${network.name}.`);
  }
  const passesMs: number[] = [];
  const deadlineMs = performance.now() + LONGEST_TIMING_MS;
  while (passesMs.length < timedPasses && performance.now() < deadlineMs) {
    await new Promise((resolve) => setTimeout(resolve));
    await turns.run(async () => {
      const startMs = performance.now();
      await device.runOn(network, image);
      passesMs.push(performance.now() - startMs);
    });
  }
  // The best pass, because the stream competes for the cores meanwhile.
  return Math.min(...passesMs);
}
