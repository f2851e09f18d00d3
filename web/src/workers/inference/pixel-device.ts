/** Runs networks on crops that arrive as pixels, one at a time. */

import type { InferenceSession, Tensor } from "onnxruntime-common";
import type { PixelWorker } from "../../shared/protocol.js";
import { answerCalls, moving } from "../../shared/rpc.js";
import { fillPlanes } from "../crops/planes.js";
import { type Device, type OnnxRuntime, turns } from "./network.js";
import { unpack } from "./quantized-weights.js";

export function pixelDevice(
  ort: OnnxRuntime,
  provider: "wasm" | "webgl",
  isLost = () => false,
): Device {
  const loaded = new Map<string, { session: InferenceSession; image: Tensor }>();

  async function run(name: string, rgba: Uint8ClampedArray): Promise<Float32Array> {
    const network = loaded.get(name);
    if (!network) throw new Error(`The network ${name} is not loaded.`);
    const { data, dims } = network.image;
    // WebGL keeps a tensor's texture, so each pass needs a new tensor.
    const image = new ort.Tensor("float32", fillPlanes(rgba, data as Float32Array), dims);
    const { output } = await network.session.run({ image });
    if (isLost()) throw new Error("The GPU context was lost.");
    return output?.data as Float32Array;
  }

  return {
    async load({ name, inputPx, preparedFor }, file) {
      const isPrepared = preparedFor.includes(provider);
      const { graph, options } = isPrepared ? unpack(file) : { graph: file, options: {} };
      const session = await ort.InferenceSession.create(graph, {
        ...options,
        ...(isPrepared && { graphOptimizationLevel: "disabled" }),
        executionProviders: [provider],
        logSeverityLevel: 3,
      });
      const planes = new Float32Array(3 * inputPx * inputPx);
      loaded.set(name, { session, image: new ort.Tensor(planes, [1, 3, inputPx, inputPx]) });
    },
    runOn: ({ name }, { data }) => run(name, data),
    serve: (port) =>
      answerCalls<PixelWorker>(port, {
        async infer(name, rgba) {
          const output = await turns.run(() => run(name, rgba));
          return moving(output, [output.buffer]);
        },
        ping() {},
      }),
  };
}
