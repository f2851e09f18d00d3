/** The network worker on WebGPU. It gets whole frames, and only outputs are read back. */

import * as ort from "onnxruntime-web/webgpu";
import type { Network } from "../../shared/manifest.js";
import type { Bytes, CropRequest, Frame, FrameWorker, Picture } from "../../shared/protocol.js";
import { answerCalls, moving } from "../../shared/rpc.js";
import { GpuCropper, MAX_CROPS } from "../crops/gpu-crops.js";
import { notify } from "../notices.js";
import { GpuBatch } from "./gpu-batch.js";
import { isKnownAnswer, testPattern } from "./known-answer.js";
import { serveNetworks, turns } from "./network.js";

/** Made on loading, so that a second hand does not wait for its batch. */
const USUAL_SIZES = [1, 2];

interface Loaded {
  network: Network;
  file: Bytes;
  batches: Map<number, GpuBatch>;
}

const loaded = new Map<string, Loaded>();
let cropper: GpuCropper;
let nextTestId = -2;

async function batchFor({ network, file, batches }: Loaded, count: number): Promise<GpuBatch> {
  const size = 2 ** Math.ceil(Math.log2(count));
  const batch = batches.get(size) ?? (await GpuBatch.create(ort, network, file, size));
  batches.set(size, batch);
  return batch;
}

async function infer(picture: Picture, requests: CropRequest[]): Promise<Float32Array> {
  const entry = loaded.get(requests[0]?.[0] ?? "");
  if (!entry) throw new Error(`The network ${requests[0]?.[0]} is not loaded.`);
  const length = entry.network.outputShape.reduce((count, side) => count * side);
  const outputs = new Float32Array(length * requests.length);
  const most = entry.network.takesBatches ? MAX_CROPS : 1;
  for (let first = 0; first < requests.length; first += most) {
    const crops = requests.slice(first, first + most);
    const batch = await batchFor(entry, crops.length);
    const found = await batch.run(await cropper.encode(picture, crops, batch.planes));
    outputs.set(found.subarray(0, length * crops.length), length * first);
  }
  return outputs;
}

async function runOn({ name, inputPx }: Network, image: ImageData): Promise<Float32Array> {
  const frame: Frame = cropper.importsVideo
    ? new VideoFrame(image.data, {
        format: "RGBX",
        codedWidth: inputPx,
        codedHeight: inputPx,
        timestamp: 0,
      })
    : await createImageBitmap(image);
  const picture = { id: nextTestId--, frame, width: inputPx, height: inputPx };
  const request: CropRequest = [name, [inputPx / 2, inputPx / 2, inputPx, 0], inputPx, false];
  return infer(picture, [request]).finally(() => frame.close());
}

async function load(network: Network, file: Bytes): Promise<void> {
  const entry = { network, file, batches: new Map() };
  for (const size of network.takesBatches ? USUAL_SIZES : [1]) await batchFor(entry, size);
  loaded.set(network.name, entry);
  if (cropper) return;
  const device = (await ort.env.webgpu.device) as GPUDevice;
  device.lost.then(() => notify({ type: "lost", message: "the GPU device was lost." }));
  cropper = new GpuCropper(device);
  // Some drivers read an imported frame as black, without an error.
  cropper.importsVideo &&= isKnownAnswer(network, await runOn(network, testPattern(network)));
}

serveNetworks(ort, {
  load,
  runOn,
  serve: (port) =>
    answerCalls<FrameWorker>(port, {
      async infer(picture, requests) {
        try {
          const outputs = await turns.run(() => infer(picture, requests));
          return moving({ frame: picture.frame, outputs }, [picture.frame, outputs.buffer]);
        } catch (error) {
          picture.frame.close();
          throw error;
        }
      },
      forgetPicture: () => turns.run(() => cropper?.forget()),
    }),
});
