/** Cuts the crops that the core asks for, and shares them out among the network workers. */

import type { CropRequest, FrameWorker, Picture, PixelWorker } from "../../shared/protocol.js";
import { Remote } from "../../shared/rpc.js";
import { Serial } from "../../shared/serial.js";
import type { Backend } from "../../shared/types.js";
import { CanvasCropper } from "../crops/canvas-crops.js";
import { fillPlanes } from "../crops/planes.js";

/** `handcue.core.detection.requests.GLANCE` */
const GLANCE = "glance";

interface FrameRunner {
  remote: Remote<FrameWorker>;
  networks: Set<string>;
}

interface PixelRunner {
  remote: Remote<PixelWorker>;
  networks: Set<string>;
  /** Settles when its latest search has ended. */
  search?: Promise<unknown> | undefined;
}

export class Dispatcher {
  readonly #pixelRunners = new Map<string, PixelRunner>();
  readonly #frameRunners = new Map<string, FrameRunner>();
  readonly #cropper = new CanvasCropper();
  /** A search and the next frame may both want the cropper. */
  readonly #cropping = new Serial();

  /** It makes a first call, since Firefox loses what is moved on a port that is still on its way. */
  async connect(name: string, backend: Backend, port: MessagePort): Promise<void> {
    if (backend === "webgpu") {
      const remote = new Remote<FrameWorker>(port);
      await remote.call("forgetPicture", []);
      this.#frameRunners.set(name, { remote, networks: new Set() });
    } else {
      const remote = new Remote<PixelWorker>(port);
      await remote.call("ping", []);
      this.#pixelRunners.set(name, { remote, networks: new Set() });
    }
  }

  assign(name: string, network: string): void {
    (this.#frameRunners.get(name) ?? this.#pixelRunners.get(name))?.networks.add(network);
  }

  canRun(requests: CropRequest[]): boolean {
    const runners = [...able(this.#frameRunners, requests), ...able(this.#pixelRunners, requests)];
    return runners.length > 0 || requests[0]?.[0] === GLANCE;
  }

  /** The outputs end to end. WebGPU takes a batch whole, and other workers share it. */
  async run(picture: Picture, requests: CropRequest[]): Promise<Float32Array> {
    const [onGpu] = able(this.#frameRunners, requests);
    if (onGpu) return lendFrame(onGpu, picture, requests);
    return this.#cropping.run(async () => {
      const cut = await this.#cropper.prepare(picture, requests);
      const outputs = requests[0]?.[0] === GLANCE ? requests.map((each) => glance(cut(each))) : [];
      if (!outputs.length)
        await shareOut(able(this.#pixelRunners, requests), requests, cut, outputs);
      return joined(outputs);
    });
  }

  /** Runs beside the next frames, on the last worker to start, which they need least. */
  async search(picture: Picture, request: CropRequest): Promise<Float32Array> {
    const onGpu = able(this.#frameRunners, [request]).at(-1);
    if (onGpu) return lendFrame(onGpu, picture, [request]);
    const runner = able(this.#pixelRunners, [request]).at(-1);
    if (!runner) throw new Error(`No worker runs ${request[0]}.`);
    const crop = await this.#cropping.run(async () =>
      (await this.#cropper.prepare(picture, [request]))(request),
    );
    const output = infer(runner, request, crop);
    runner.search = output.catch(() => {});
    return output;
  }

  forgetPicture(): void {
    this.#cropping.run(() => this.#cropper.forget());
    for (const { remote } of this.#frameRunners.values()) remote.call("forgetPicture", []);
  }
}

function able<Runner extends FrameRunner | PixelRunner>(
  runners: Map<string, Runner>,
  [request]: CropRequest[],
): Runner[] {
  return [...runners.values()].filter(({ networks }) => request && networks.has(request[0]));
}

/** Each worker takes the next crop when it is free, so that none waits behind a search. */
function shareOut(
  runners: PixelRunner[],
  requests: CropRequest[],
  cut: (request: CropRequest) => ImageData,
  outputs: Float32Array[],
): Promise<void> {
  const waiting = [...requests.entries()];
  let owed = waiting.length;
  return new Promise((resolve, reject) => {
    const work = async (runner: PixelRunner) => {
      await runner.search;
      for (let next = waiting.shift(); next; next = waiting.shift()) {
        const [index, request] = next;
        outputs[index] = await infer(runner, request, cut(request));
        if (--owed === 0) resolve();
      }
    };
    for (const runner of runners) work(runner).catch(reject);
  });
}

function infer({ remote }: PixelRunner, [network]: CropRequest, { data }: ImageData) {
  return remote.call("infer", [network, data], [data.buffer]);
}

async function lendFrame(
  { remote }: FrameRunner,
  picture: Picture,
  requests: CropRequest[],
): Promise<Float32Array> {
  const { frame, outputs } = await remote.call("infer", [picture, requests], [picture.frame]);
  picture.frame = frame;
  return outputs;
}

function glance({ data, width, height }: ImageData): Float32Array {
  return fillPlanes(data, new Float32Array(3 * width * height));
}

function joined(outputs: Float32Array[]): Float32Array {
  const length = outputs[0]?.length ?? 0;
  const all = new Float32Array(length * outputs.length);
  for (const [index, output] of outputs.entries()) all.set(output, index * length);
  return all;
}
