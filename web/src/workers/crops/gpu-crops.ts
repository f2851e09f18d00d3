/** Cuts a batch of crops in one dispatch, straight into the buffer that the network reads. */

import type { CropRequest, Picture } from "../../shared/protocol.js";
import { isPlainVideo } from "./frame-region.js";
import { halvingsFor, Pyramid } from "./pyramid.js";

export const MAX_CROPS = 8;
/** Larger photos are halved on the CPU first, which spares the GPU a texture of 200 MB. */
const LONGEST_TEXTURE_PX = 4096;
const MAX_TAPS = 8;
const GROUP = 8;
const FLOATS_A_CROP = 8;

const shader = (texture: string) => /* wgsl */ `
struct Crop { center: vec2f, step: vec2f, side: f32, taps: f32, replicate: f32, unused: f32 }
@group(0) @binding(0) var<uniform> crops: array<Crop, ${MAX_CROPS}>;
@group(0) @binding(1) var frame: ${texture};
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var<storage, read_write> planes: array<f32>;

@compute @workgroup_size(${GROUP}, ${GROUP})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let crop = crops[id.z];
  let side = u32(crop.side);
  if (id.x >= side || id.y >= side) { return; }
  let size = vec2f(textureDimensions(frame));
  var sum = vec3f(0);
  for (var row = 0.5; row < crop.taps; row += 1) {
    for (var column = 0.5; column < crop.taps; column += 1) {
      let offset = vec2f(id.xy) + vec2f(column, row) / crop.taps - crop.side / 2;
      let at = crop.center + offset.x * crop.step + offset.y * vec2f(-crop.step.y, crop.step.x);
      let inside = all(at >= vec2f(0)) && all(at <= size);
      let color = textureSampleBaseClampToEdge(frame, bilinear, at / size).rgb;
      sum += color * max(f32(inside), crop.replicate);
    }
  }
  for (var channel = 0u; channel < 3; channel++) {
    let row = (3 * id.z + channel) * side + id.y;
    planes[row * side + id.x] = sum[channel] / (crop.taps * crop.taps);
  }
}`;

interface Source {
  pipeline: GPUComputePipeline;
  resource: GPUBindingResource;
  shrink: number;
}

export class GpuCropper {
  /** Whether a video frame is read where it lies, without a copy. */
  importsVideo = "VideoFrame" in globalThis && "importExternalTexture" in GPUDevice.prototype;
  readonly #device: GPUDevice;
  readonly #pipelines = new Map<string, GPUComputePipeline>();
  readonly #sampler: GPUSampler;
  readonly #crops: GPUBuffer;
  readonly #pyramid = new Pyramid();
  #copy: { pictureId: number; texture: GPUTexture; shrink: number } | undefined;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#sampler = device.createSampler({ magFilter: "linear", minFilter: "linear" });
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.#crops = device.createBuffer({ size: 4 * FLOATS_A_CROP * MAX_CROPS, usage });
  }

  async encode(
    picture: Picture,
    requests: CropRequest[],
    planes: GPUBuffer,
  ): Promise<GPUCommandBuffer> {
    const { pipeline, resource, shrink } = this.#imported(picture) ?? (await this.#copied(picture));
    const crops = requests.flatMap((request) => {
      const [, [centerX, centerY, sizePx, rotation], inputPx, replicateBorder] = request;
      const step = sizePx / shrink / inputPx;
      const taps = Math.min(Math.max(2 ** halvingsFor(request) / shrink, 1), MAX_TAPS);
      const turn = [step * Math.cos(rotation), step * Math.sin(rotation)];
      return [centerX / shrink, centerY / shrink, ...turn, inputPx, taps, +replicateBorder, 0];
    });
    const device = this.#device;
    device.queue.writeBuffer(this.#crops, 0, Float32Array.from(crops));
    const resources = [{ buffer: this.#crops }, resource, this.#sampler, { buffer: planes }];
    const entries = resources.map((each, binding) => ({ binding, resource: each }));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    const groups = Math.ceil((requests[0]?.[2] ?? 0) / GROUP);
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.dispatchWorkgroups(groups, groups, requests.length);
    pass.end();
    return encoder.finish();
  }

  /** Frees the halved copies of a photo. */
  forget(): void {
    this.#pyramid.forget();
  }

  #imported({ frame }: Picture): Source | undefined {
    if (!this.importsVideo || !isPlainVideo(frame)) return undefined;
    try {
      const resource = this.#device.importExternalTexture({ source: frame });
      return { pipeline: this.#pipeline("texture_external"), resource, shrink: 1 };
    } catch {
      // Chromium refuses some frames, depending on where their pixels are kept.
      return undefined;
    }
  }

  async #copied({ id, frame, ...size }: Picture): Promise<Source> {
    if (this.#copy?.pictureId !== id) {
      const halvings = Math.ceil(Math.log2(Math.max(size.width, size.height) / LONGEST_TEXTURE_PX));
      const level = this.#pyramid.level({ image: frame, ...size }, halvings);
      const { image, width, height, shrink } = level;
      const texture = this.#texture(width, height);
      const source = await createImageBitmap(image);
      try {
        const target = { texture, premultipliedAlpha: true };
        this.#device.queue.copyExternalImageToTexture({ source }, target, [width, height]);
      } finally {
        source.close();
      }
      this.#copy = { pictureId: id, texture, shrink };
    }
    const { texture, shrink } = this.#copy;
    return { pipeline: this.#pipeline("texture_2d<f32>"), resource: texture.createView(), shrink };
  }

  #texture(width: number, height: number): GPUTexture {
    const texture = this.#copy?.texture;
    if (texture?.width === width && texture.height === height) return texture;
    texture?.destroy();
    const { TEXTURE_BINDING, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    const usage = TEXTURE_BINDING | COPY_DST | RENDER_ATTACHMENT;
    return this.#device.createTexture({ size: [width, height], format: "rgba8unorm", usage });
  }

  #pipeline(texture: string): GPUComputePipeline {
    let pipeline = this.#pipelines.get(texture);
    if (!pipeline) {
      const module = this.#device.createShaderModule({ code: shader(texture) });
      pipeline = this.#device.createComputePipeline({ layout: "auto", compute: { module } });
      this.#pipelines.set(texture, pipeline);
    }
    return pipeline;
  }
}
