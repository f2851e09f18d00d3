/** Cuts crops in a compute shader, straight into the buffer that the network reads. */

import type { CropRequest, Picture } from "../../shared/protocol.js";
import { halvingsFor, type Pyramid } from "./canvas-crops.js";

/** Larger photos are halved on the CPU first, which spares the GPU a texture of 200 MB. */
const LONGEST_TEXTURE_PX = 4096;
const MAX_TAPS = 8;
const GROUP = 8;

const SHADER = /* wgsl */ `
struct Crop { center: vec2f, step: vec2f, side: f32, taps: f32, replicate: f32 }
@group(0) @binding(0) var<uniform> crop: Crop;
@group(0) @binding(1) var frame: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var<storage, read_write> planes: array<f32>;

@compute @workgroup_size(${GROUP}, ${GROUP})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let side = u32(crop.side);
  if (id.x >= side || id.y >= side) { return; }
  let size = vec2f(textureDimensions(frame));
  var sum = vec3f(0);
  for (var row = 0.5; row < crop.taps; row += 1) {
    for (var column = 0.5; column < crop.taps; column += 1) {
      let offset = vec2f(id.xy) + vec2f(column, row) / crop.taps - crop.side / 2;
      let at = crop.center + offset.x * crop.step + offset.y * vec2f(-crop.step.y, crop.step.x);
      let inside = all(at >= vec2f(0)) && all(at <= size);
      sum += textureSampleLevel(frame, bilinear, at / size, 0).rgb * max(f32(inside), crop.replicate);
    }
  }
  for (var channel = 0u; channel < 3; channel++) {
    planes[(channel * side + id.y) * side + id.x] = sum[channel] / (crop.taps * crop.taps);
  }
}`;

export class GpuCropper {
  readonly #device: GPUDevice;
  readonly #pipeline: GPUComputePipeline;
  readonly #sampler: GPUSampler;
  readonly #crop: GPUBuffer;
  #texture: GPUTexture | undefined;
  #pictureId = -1;

  constructor(device: GPUDevice) {
    this.#device = device;
    const module = device.createShaderModule({ code: SHADER });
    this.#pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
    this.#sampler = device.createSampler({ magFilter: "linear", minFilter: "linear" });
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.#crop = device.createBuffer({ size: 32, usage });
  }

  createPlanes(inputPx: number): GPUBuffer {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return this.#device.createBuffer({ size: 12 * inputPx * inputPx, usage });
  }

  async cut(
    picture: Picture,
    pyramid: Pyramid,
    request: CropRequest,
    planes: GPUBuffer,
  ): Promise<void> {
    const [, [centerX, centerY, sizePx, rotation], inputPx, replicateBorder] = request;
    const { texture, shrink } = await this.#upload(picture, pyramid);
    const step = sizePx / shrink / inputPx;
    const taps = Math.min(Math.max(2 ** halvingsFor(request) / shrink, 1), MAX_TAPS);
    const crop = Float32Array.of(
      ...[centerX / shrink, centerY / shrink, step * Math.cos(rotation), step * Math.sin(rotation)],
      ...[inputPx, taps, Number(replicateBorder)],
    );
    const device = this.#device;
    device.queue.writeBuffer(this.#crop, 0, crop);
    const resources = [
      { buffer: this.#crop },
      texture.createView(),
      this.#sampler,
      { buffer: planes },
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const layout = this.#pipeline.getBindGroupLayout(0);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(this.#pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
    pass.dispatchWorkgroups(Math.ceil(inputPx / GROUP), Math.ceil(inputPx / GROUP));
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  async #upload(
    picture: Picture,
    pyramid: Pyramid,
  ): Promise<{ texture: GPUTexture; shrink: number }> {
    const excess = Math.max(picture.width, picture.height) / LONGEST_TEXTURE_PX;
    const { image, width, height, shrink } = pyramid.level(picture, Math.ceil(Math.log2(excess)));
    if (this.#texture?.width !== width || this.#texture.height !== height) {
      this.#texture?.destroy();
      const { TEXTURE_BINDING, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
      const usage = TEXTURE_BINDING | COPY_DST | RENDER_ATTACHMENT;
      const size = [width, height];
      this.#texture = this.#device.createTexture({ size, format: "rgba8unorm", usage });
    }
    const texture = this.#texture;
    if (picture.id !== this.#pictureId) {
      const target = { texture, premultipliedAlpha: true };
      // Chromium can refuse a VideoFrame here, and the known answer vouches only for bitmaps.
      const source = await createImageBitmap(image);
      try {
        this.#device.queue.copyExternalImageToTexture({ source }, target, [width, height]);
      } finally {
        source.close();
      }
      this.#pictureId = picture.id;
    }
    return { texture, shrink };
  }
}
