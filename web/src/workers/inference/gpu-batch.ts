/** A network on WebGPU for a fixed number of crops: one submit and one readback a run. */

import type { InferenceSession, Tensor } from "onnxruntime-common";
import type { Network } from "../../shared/manifest.js";
import type { Bytes } from "../../shared/protocol.js";
import type { OnnxRuntime } from "./network.js";
import { unpack } from "./quantized-weights.js";

export class GpuBatch {
  readonly planes: GPUBuffer;
  readonly #device: GPUDevice;
  readonly #session: InferenceSession;
  readonly #output: GPUBuffer;
  readonly #readback: GPUBuffer;
  readonly #tensors: [{ image: Tensor }, { output: Tensor }];

  static async create(
    ort: OnnxRuntime,
    network: Network,
    file: Bytes,
    size: number,
  ): Promise<GpuBatch> {
    const { graph, options } = network.preparedFor.includes("webgpu")
      ? unpack(file)
      : { graph: file, options: {} };
    const session = await ort.InferenceSession.create(graph, {
      ...options,
      executionProviders: ["webgpu"],
      freeDimensionOverrides: { batch: size },
      preferredOutputLocation: "gpu-buffer",
      // With the option `enableGraphCapture`, a second run fails on an output buffer of our own.
      extra: { "ep.webgpuexecutionprovider.enableGraphCapture": "1" },
      logSeverityLevel: 3,
    });
    const device = (await ort.env.webgpu.device) as GPUDevice;
    const batch = new GpuBatch(ort, device, session, network, size);
    // This run is captured, and later ones only replay its commands.
    await session.run(...batch.#tensors);
    return batch;
  }

  private constructor(
    ort: OnnxRuntime,
    device: GPUDevice,
    session: InferenceSession,
    { inputPx, outputShape }: Network,
    size: number,
  ) {
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const onGpu = (dims: number[]) => {
      // onnxruntime reads and writes whole vectors of four floats.
      const bytes = 16 * Math.ceil(dims.reduce((count, side) => count * side) / 4);
      const buffer = device.createBuffer({ size: bytes, usage: STORAGE | COPY_SRC | COPY_DST });
      return ort.Tensor.fromGpuBuffer(buffer, { dataType: "float32", dims });
    };
    const [image, output] = [onGpu([size, 3, inputPx, inputPx]), onGpu([size, ...outputShape])];
    this.#device = device;
    this.#session = session;
    this.#tensors = [{ image }, { output }];
    this.planes = image.gpuBuffer as GPUBuffer;
    this.#output = output.gpuBuffer as GPUBuffer;
    this.#readback = device.createBuffer({ size: 4 * output.size, usage: MAP_READ | COPY_DST });
  }

  /** `cropping` fills `planes`. */
  async run(cropping: GPUCommandBuffer): Promise<Float32Array> {
    const { queue } = this.#device;
    const commands = [cropping];
    // onnxruntime submits every few dispatches. A replay writes no buffer between them, so they
    // can as well go together.
    queue.submit = (buffers) => void commands.push(...buffers);
    try {
      await this.#session.run(...this.#tensors);
    } finally {
      queue.submit = GPUQueue.prototype.submit;
    }
    const [encoder, readback] = [this.#device.createCommandEncoder(), this.#readback];
    encoder.copyBufferToBuffer(this.#output, 0, readback, 0, readback.size);
    queue.submit([...commands, encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    const outputs = new Float32Array(readback.getMappedRange().slice(0));
    readback.unmap();
    return outputs;
  }
}
