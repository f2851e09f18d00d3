/** One life of the workers: Python, the keypoint networks and the detector. */

import { HandcueError } from "../shared/errors.js";
import type { Asset } from "../shared/manifest.js";
import type { Configured, Picture, PythonWorker, Settings } from "../shared/protocol.js";
import type { HandEvent, Result } from "../shared/result.js";
import type { Remote } from "../shared/rpc.js";
import type { Backend, Extras, Progress } from "../shared/types.js";
import { childController } from "./abort.js";
import { Assets, manifest } from "./assets.js";
import { Networks } from "./networks.js";
import type { Configuration } from "./settings.js";
import { spawn } from "./spawn.js";

/** Python gets this many seconds to answer while custom rules are on. */
const RULE_PATIENCE_S = 5;

export class Pipeline {
  readonly #life: AbortController;
  readonly #assets: Assets;
  #python!: Remote<PythonWorker>;
  #networks!: Networks;
  #hasRules = false;
  #installs = 0;
  #silentTicks = 0;
  gestures: string[] = [];

  static async start(
    folder: URL,
    configuration: Configuration,
    signal: AbortSignal,
    onProgress?: (progress: Progress) => void,
  ): Promise<Pipeline> {
    const life = childController(signal);
    try {
      const assets = new Assets(folder, life.signal, onProgress);
      const pipeline = new Pipeline(life, assets);
      await pipeline.#start(configuration);
      assets.finishProgress();
      return pipeline;
    } catch (error) {
      life.abort(error);
      throw life.signal.reason;
    }
  }

  private constructor(life: AbortController, assets: Assets) {
    this.#life = life;
    this.#assets = assets;
  }

  get backend(): Backend {
    return this.#networks.backend;
  }

  /** Aborts, with the cause, when the workers are gone. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  stop(reason: HandcueError): void {
    this.#life.abort(reason);
  }

  async configure(settings: Settings): Promise<Configured> {
    const hasRules = settings.rules.length > 0;
    const configured = await this.#watched(this.#python.call("configure", [settings]), hasRules);
    this.#hasRules = hasRules;
    this.gestures = configured.gestures;
    return configured;
  }

  prepareStills(): Promise<void> {
    return this.#networks.prepareStills();
  }

  async process(picture: Picture, timestampMs: number | null, extras: Extras): Promise<Result> {
    const call = this.#python.call("process", [picture, timestampMs, extras], [picture.frame]);
    try {
      const result = await this.#watched(call, this.#hasRules);
      this.#networks.noteResult(timestampMs !== null);
      return result;
    } catch (error) {
      if (!(error instanceof DOMException && error.name === "DataCloneError")) throw error;
      const hint = "Serve it with CORS, and set its crossOrigin.";
      throw new HandcueError("image", `Cannot read an image from another origin. ${hint}`);
    }
  }

  reset(): Promise<HandEvent[]> {
    return this.#python.call("reset", []);
  }

  async #start({ backend, quality, settings }: Configuration): Promise<void> {
    // Python takes longest to start. It links, and onnxruntime starts, while the data is on its way.
    const interpreter = this.#assets.compile(manifest.interpreter);
    const python = this.#startPython(interpreter).then(() => this.#python);
    this.#networks = new Networks(
      this.#assets,
      { backend, quality, python, turn: interpreter },
      { signal: this.signal, onFailure: this.stop.bind(this) },
    );
    await Promise.all([
      this.#networks.start(),
      Promise.all([settings, python]).then(([given]) => this.configure(given)),
    ]);
  }

  async #startPython(compiled: Promise<WebAssembly.Module>): Promise<void> {
    const assets = this.#assets;
    const download = (asset: Asset) => assets.download(asset);
    const { snapshot, ...smallFiles } = manifest.python;
    const body = compiled.then(() => download(snapshot));
    body.catch((error) => this.stop(error));
    const [python, interpreter, libraries, files, urls] = await Promise.all([
      spawn<PythonWorker>(assets.url(manifest.workers.python), "python", {
        signal: this.signal,
        onFailure: (error) => this.stop(error),
        onNotice: (notice) => {
          this.#silentTicks = 0;
          // It rejects only when the workers are gone, which `onFailure` reports.
          if (notice.type === "needsLargeNetwork") this.#networks.addLargeNetwork().catch(() => {});
          if (notice.type === "installing") this.#installs += notice.active ? 1 : -1;
        },
      }),
      compiled,
      mapAssets(manifest.libraries, (asset) => assets.compile(asset)),
      mapAssets(smallFiles, download),
      mapAssets(manifest.pythonOnDemand, ({ path }) => assets.url(path).href),
    ]);
    this.#python = python;
    const runtime = { interpreter, libraries, ...files, urls };
    const [fits] = await Promise.all([
      python.call("startFromSnapshot", [runtime]),
      body.then((bytes) => python.call("receiveSnapshot", [bytes], [bytes.buffer])),
    ]);
    if (fits) return;
    await python.call("startPlain", [runtime, await mapAssets(manifest.plainPython, download)]);
  }

  /**
   * Without shared memory nothing can interrupt Python, so an endless rule costs the worker. A
   * worker that only waits for a network still answers pings. Ticks are counted, not the clock,
   * so that a laptop's sleep is no overrun.
   */
  async #watched<Value>(call: Promise<Value>, runsRules: boolean): Promise<Value> {
    if (!runsRules) return call;
    const heard = () => {
      this.#silentTicks = 0;
    };
    heard();
    const timer = setInterval(() => {
      this.#python.call("ping", []).then(heard, heard);
      if (this.#installs > 0) heard();
      if (++this.#silentTicks <= RULE_PATIENCE_S) return;
      const message = `A rule ran for over ${RULE_PATIENCE_S} seconds and was stopped.`;
      this.stop(new HandcueError("rule", `${message} Does it have an endless loop?`));
    }, 1000);
    return call.finally(() => clearInterval(timer));
  }
}

async function mapAssets<Name extends string, Value>(
  assets: Record<Name, Asset>,
  convert: (asset: Asset) => Value | Promise<Value>,
): Promise<Record<Name, Value>> {
  const entries = Object.entries<Asset>(assets);
  const pairs = entries.map(async ([name, asset]) => [name, await convert(asset)]);
  return Object.fromEntries(await Promise.all(pairs));
}
