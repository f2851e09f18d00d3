/** Whether `auto` should try WebGPU on this device, and what an earlier trial found. */

import { IS_WEBKIT } from "../shared/is-webkit.js";
import { load, save } from "../shared/storage.js";
import type { Quality } from "../shared/types.js";
import { manifest } from "./assets.js";

const SOFTWARE = /swiftshader|llvmpipe|softpipe|lavapipe|software|basic render/i;
/** Drivers change, and a trial may have met a busy moment. */
const REMEMBERED_MS = 7 * 24 * 3600 * 1000;

export interface GpuChoice {
  /** Undefined if it has not been measured lately. */
  isFaster: boolean | undefined;
  remember(isFaster: boolean): void;
}

/** Undefined without a real GPU. */
export async function gpuChoice(quality: Quality): Promise<GpuChoice | undefined> {
  // onnxruntime's GPU builds leak and crash there.
  if (IS_WEBKIT) return undefined;
  const info = (await navigator.gpu?.requestAdapter().catch(() => null))?.info;
  const gpu = `${info?.vendor} ${info?.architecture} ${info?.description}`;
  if (!info || info.isFallbackAdapter || SOFTWARE.test(gpu)) return undefined;

  const key = `handcue-backend-${quality}`;
  // A worker's name holds its hash, so a new release measures again.
  const setting = `${gpu} ${manifest.workers.webgpu}`;
  const [backend, measuredMs, measuredOn] = load(key)?.split("\n") ?? [];
  const holds = measuredOn === setting && Math.abs(Date.now() - Number(measuredMs)) < REMEMBERED_MS;
  return {
    isFaster: holds ? backend === "webgpu" : undefined,
    remember: (isFaster) =>
      save(key, [isFaster ? "webgpu" : "wasm", Date.now(), setting].join("\n")),
  };
}
