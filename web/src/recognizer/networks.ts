/** The network workers: one until the first result, and then those that make frames faster. */

import { asHandcueError, HandcueError } from "../shared/errors.js";
import type { Manifest, Network } from "../shared/manifest.js";
import type { Bytes, LargeNetworkUse, PythonWorker } from "../shared/protocol.js";
import type { Remote } from "../shared/rpc.js";
import type { Backend, Quality } from "../shared/types.js";
import { childController } from "./abort.js";
import { type Assets, manifest } from "./assets.js";
import { type GpuChoice, gpuChoice } from "./gpu-choice.js";
import { compileRuntime, NetworkRunner, type Runtime, runtimeFiles } from "./network-runner.js";
import type { Supervision } from "./spawn.js";

const TIMED_PASSES = 7;
const MAX_THREADS = 4;
const LARGE_NETWORK_RETRY_MS = 30_000;

export interface NetworkPlan {
  backend: Backend | "auto";
  quality: Quality;
  /** Resolves once Python can be told of the workers. */
  python: Promise<Remote<PythonWorker>>;
  /** No network is downloaded before this. */
  turn: Promise<unknown>;
}

export class Networks {
  /** Where a stream's keypoint network runs. */
  backend: Backend;
  readonly #assets: Assets;
  readonly #plan: NetworkPlan;
  readonly #supervision: Supervision;
  readonly #set: Manifest["networks"][Quality];
  readonly #firstBackend: Backend;
  readonly #threads: number;
  readonly #runtime: Promise<Runtime>;
  readonly #first: Promise<NetworkRunner>;
  readonly #second: Promise<NetworkRunner | undefined>;
  readonly #added = new Map<string, Promise<void>>();
  #onFirstResult = () => {};
  #largeNetworkDueMs = 0;
  #hasTriedGpu = false;

  constructor(assets: Assets, plan: NetworkPlan, supervision: Supervision) {
    // WASM starts soonest, so `auto` gives its first results from there.
    const backend = plan.backend === "auto" ? "wasm" : plan.backend;
    this.backend = this.#firstBackend = backend;
    this.#assets = assets;
    this.#plan = plan;
    this.#supervision = supervision;
    this.#set = manifest.networks[plan.quality];
    this.#threads = backend === "wasm" ? threadCount(assets) : 1;
    const python = Object.values({ ...manifest.libraries, ...manifest.python });
    const models = this.#streamNetworks().map(({ files }) => files[backend]);
    assets.expect([
      manifest.interpreter,
      ...python,
      ...models,
      ...runtimeFiles(backend, this.#threads),
    ]);
    this.#runtime = compileRuntime(backend, assets, this.#threads);
    this.#first = this.#startRunner("keypoints", this.#threads);
    this.#second = new Promise<void>((resolve) => {
      this.#onFirstResult = resolve;
    })
      .then(() => this.#startRunner("detector"))
      .catch((error) => this.#goOnWithout("its second worker", error));
  }

  /** Resolves when a stream can start. */
  async start(): Promise<void> {
    try {
      await Promise.all(this.#streamNetworks().map((network) => this.#add(network)));
    } catch (thrown) {
      const error = asHandcueError(thrown);
      if (this.backend === "wasm" || error.code !== "runtime") throw thrown;
      const message = `Backend ${this.backend} does not work: ${error.message}`;
      throw new HandcueError("unsupported", message);
    }
    if (this.backend === "webgpu") await this.#useLargeNetwork("always");
  }

  async prepareStills(): Promise<void> {
    await this.#add(this.#set.keypoints);
  }

  /** Starts whatever the first result did not have to wait for. */
  noteResult(isStream: boolean): void {
    this.#onFirstResult();
    if (!isStream || performance.now() < this.#largeNetworkDueMs) return;
    this.#largeNetworkDueMs = Infinity;
    // It rejects only when the workers are gone, which their supervisor reports.
    this.#speedUpStream().catch(() => {});
  }

  /** A stream fetches it after its first result, and a photo when it shows a hard hand. */
  async addLargeNetwork(): Promise<void> {
    try {
      await this.#add(this.#set.largeKeypoints);
    } catch (error) {
      this.#goOnWithout("its large keypoint network", error);
      // A download may work next time, but a GPU that computes nonsense will not.
      const mayPass = error instanceof HandcueError && error.code === "asset";
      this.#largeNetworkDueMs = mayPass ? performance.now() + LARGE_NETWORK_RETRY_MS : Infinity;
      if (this.backend !== "webgpu") await this.#useLargeNetwork("never");
      return;
    }
    await this.#useLargeNetwork(this.backend === "webgpu" ? "always" : "when needed");
  }

  /** On WebGPU the large network costs no more than the small one, so it follows every hand. */
  #streamNetworks(): Network[] {
    const { keypoints, largeKeypoints, detector } = this.#set;
    return [this.#firstBackend === "webgpu" ? largeKeypoints : keypoints, detector];
  }

  async #speedUpStream(): Promise<void> {
    const mayTryGpu = this.#plan.backend === "auto" && !this.#hasTriedGpu;
    this.#hasTriedGpu = true;
    const choice = mayTryGpu ? await gpuChoice(this.#plan.quality) : undefined;
    if (choice?.isFaster && (await this.#moveToGpu(choice))) return;
    await this.addLargeNetwork();
    if (choice && choice.isFaster === undefined) await this.#moveToGpu(choice);
  }

  /** Python keeps its hands and open gestures, and just sends their next crops elsewhere. */
  async #moveToGpu({ isFaster, remember }: GpuChoice): Promise<boolean> {
    const { keypoints, largeKeypoints } = this.#set;
    const assets = this.#assets;
    const trial = childController(this.#supervision.signal);
    let onFailure = (error: HandcueError) => trial.abort(error);
    try {
      const [gpu, model] = await Promise.all([
        NetworkRunner.start(
          { name: "gpu", backend: "webgpu", runtime: compileRuntime("webgpu", assets) },
          assets,
          { signal: trial.signal, onFailure: (error) => onFailure(error) },
        ),
        assets.download(largeKeypoints.files.webgpu),
      ]);
      await gpu.load(largeKeypoints, model);
      if (!isFaster) {
        const gpuMs = await gpu.passMs(largeKeypoints, TIMED_PASSES);
        const wasmMs = await (await this.#first).passMs(keypoints, TIMED_PASSES);
        if (gpuMs >= wasmMs) throw new Error("The GPU is slower than WASM.");
        remember(true);
      }
      onFailure = this.#supervision.onFailure;
      await gpu.offer(largeKeypoints, await this.#plan.python);
    } catch (error) {
      trial.abort(error);
      this.#supervision.signal.throwIfAborted();
      // A failed download says nothing about the GPU.
      if (asHandcueError(error).code !== "asset") remember(false);
      return false;
    }
    this.backend = "webgpu";
    await this.#useLargeNetwork("always");
    return true;
  }

  /** A failure is forgotten, so that a later call tries again. */
  #add(network: Network): Promise<void> {
    let added = this.#added.get(network.name);
    if (!added) {
      added = this.#load(network);
      added.catch(() => this.#added.delete(network.name));
      this.#added.set(network.name, added);
    }
    return added;
  }

  async #load(network: Network): Promise<void> {
    const backend = this.#firstBackend;
    // WebGL compiles shaders for seconds, which must not hold up the tracked frames.
    const isLate = backend === "webgl" && network.name !== this.#set.keypoints.name;
    const apart = isLate && network === this.#set.largeKeypoints;
    const [runner, model] = await Promise.all([
      apart ? this.#startRunner("large-keypoints") : this.#first,
      this.#plan.turn.then(() => this.#assets.download(network.files[backend])),
    ]);
    await this.#put(runner, network, model);
    // Two hands run side by side, unless the first worker has the other cores or a GPU already.
    const isShared = backend === "wasm" && this.#threads === 1;
    if (!isShared && network !== this.#set.detector) return;
    this.#second
      .then((second) => second && this.#put(second, network, model))
      .catch((error) => this.#goOnWithout(`a second copy of ${network.name}`, error));
  }

  async #put(runner: NetworkRunner, network: Network, model: Bytes): Promise<void> {
    await runner.load(network, model);
    await runner.offer(network, await this.#plan.python);
  }

  #startRunner(name: string, threads = 1): Promise<NetworkRunner> {
    const plan = { name, backend: this.#firstBackend, runtime: this.#runtime, threads };
    return NetworkRunner.start(plan, this.#assets, this.#supervision);
  }

  async #useLargeNetwork(use: LargeNetworkUse): Promise<void> {
    await (await this.#plan.python).call("useLargeNetwork", [use]);
  }

  #goOnWithout(part: string, error: unknown): undefined {
    if (!this.#supervision.signal.aborted) console.warn(`handcue goes on without ${part}.`, error);
  }
}

/** Threads need isolation, and their script must be same-origin. */
function threadCount(assets: Assets): number {
  if (!globalThis.crossOriginIsolated || assets.folder.origin !== location.origin) return 1;
  return Math.min(MAX_THREADS, Math.ceil((navigator.hardwareConcurrency + 1) / 2));
}
