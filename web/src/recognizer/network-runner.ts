/** One worker that runs networks, as the page's thread sees it. */

import type { Asset, Network } from "../shared/manifest.js";
import type { Bytes, NetworkWorker, PythonWorker } from "../shared/protocol.js";
import type { Remote } from "../shared/rpc.js";
import type { Backend } from "../shared/types.js";
import { type Assets, manifest } from "./assets.js";
import { type Supervision, spawn } from "./spawn.js";

export type Runtime = Parameters<NetworkWorker["start"]>[0];

/** Threads get the whole binary, because the code that they run depends on their timing. */
export function runtimeFiles(backend: Backend, threads: number): Asset[] {
  if (backend === "webgl") return [];
  if (backend === "wasm" && threads === 1) return [manifest.slimOnnxruntime.binary];
  return manifest.onnxruntime[backend].binary;
}

/** Each worker imports the glue itself, but only a download here gets past a stall or a cached 404. */
export async function compileRuntime(
  backend: Backend,
  assets: Assets,
  threads = 1,
): Promise<Runtime> {
  if (backend === "webgl") return undefined;
  const [files, { glue }] = [runtimeFiles(backend, threads), manifest.onnxruntime[backend]];
  const [module] = await Promise.all([assets.compile(...files), assets.download(glue)]);
  const { binary, whole } = manifest.slimOnnxruntime;
  return {
    module,
    glueUrl: assets.url(glue.path).href,
    ...(files.includes(binary) && { wholeUrl: assets.url(whole.path).href }),
  };
}

export interface WorkerPlan {
  name: string;
  backend: Backend;
  runtime: Promise<Runtime>;
  threads?: number;
}

export class NetworkRunner {
  readonly #plan: WorkerPlan;
  readonly #remote: Remote<NetworkWorker>;
  #connected: Promise<unknown> | undefined;

  static async start(
    plan: WorkerPlan,
    assets: Assets,
    supervision: Supervision,
  ): Promise<NetworkRunner> {
    const [remote, runtime] = await Promise.all([
      spawn<NetworkWorker>(assets.url(manifest.workers[plan.backend]), plan.name, supervision),
      plan.runtime,
    ]);
    await remote.call("start", [runtime, plan.threads ?? 1]);
    return new NetworkRunner(plan, remote);
  }

  private constructor(plan: WorkerPlan, remote: Remote<NetworkWorker>) {
    this.#plan = plan;
    this.#remote = remote;
  }

  /** A GPU must also give the network's known answer. */
  async load(network: Network, model: Bytes): Promise<void> {
    await this.#remote.call("load", [network, model]);
    if (this.#plan.backend !== "wasm") await this.#remote.call("examine", [network, 0]);
  }

  passMs(network: Network, passes: number): Promise<number> {
    return this.#remote.call("examine", [network, passes]);
  }

  /** From now on, Python sends this worker requests for the network. */
  async offer(network: Network, python: Remote<PythonWorker>): Promise<void> {
    const { name, backend } = this.#plan;
    if (!this.#connected) {
      const { port1, port2 } = new MessageChannel();
      this.#connected = Promise.all([
        this.#remote.call("serve", [port1], [port1]),
        python.call("connect", [name, backend, port2], [port2]),
      ]);
    }
    await this.#connected;
    await python.call("assign", [name, network.name]);
  }
}
