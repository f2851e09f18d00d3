/** Downloads, with progress. They run on the page's thread so that two workers share one. */

import type { Asset, Manifest } from "../shared/manifest.js";
import type { BrotliWorker, Bytes } from "../shared/protocol.js";
import type { Remote } from "../shared/rpc.js";
import type { Progress } from "../shared/types.js";
import { BrotliDecoder } from "./brotli-decoder.js";
import {
  counted,
  download,
  downloadError,
  ofLength,
  type Read,
  readBytes,
  readExactly,
  Stall,
} from "./download.js";
import { spawn } from "./spawn.js";

declare const MANIFEST: Manifest;
export const manifest = MANIFEST;

/** Starting Python and the networks takes the rest of the bar. */
const DOWNLOAD_SHARE = 0.9;
const SMALLEST_STEP = 0.005;
/** A smaller saving is not worth a turn in the decoder. */
const MIN_BROTLI_SAVING_BYTES = 50_000;

/**
 * By their address, for the page's life. The engine would share the code only until its next
 * garbage collection, so a later recognizer would start quickly or slowly by chance.
 */
const compiledModules = new Map<string, WebAssembly.Module>();

export function assetFolder(assetBase: string | URL | undefined): URL {
  // Cut as text, because bundlers take new URL(".", ...) for an import of the folder.
  if (assetBase === undefined) return new URL(import.meta.url.replace(/[^/?#]*([?#].*)?$/, ""));
  const folder = new URL(assetBase, globalThis.document?.baseURI ?? location.href);
  if (!folder.pathname.endsWith("/")) folder.pathname += "/";
  return folder;
}

export class Assets {
  readonly folder: URL;
  readonly #signal: AbortSignal;
  readonly #decoder: BrotliDecoder;
  #onProgress: ((progress: Progress) => void) | undefined;
  #hostSendsTwins: Promise<boolean> | undefined;
  /** The bytes that have come of each asset, counted after decompression. */
  readonly #loaded = new Map<Asset, number>();
  #totalBytes = 0;
  #fraction = 0;

  constructor(folder: URL, signal: AbortSignal, onProgress?: (progress: Progress) => void) {
    this.folder = folder;
    this.#signal = signal;
    this.#onProgress = onProgress;
    this.#decoder = new BrotliDecoder((life) => this.#startDecoder(life), signal);
  }

  url(path: string): URL {
    return new URL(path, this.folder);
  }

  /** Progress is reported from the first call on, so that the total is known. */
  expect(assets: Asset[]): void {
    for (const asset of assets) this.#loaded.set(asset, this.#loaded.get(asset) ?? 0);
    this.#totalBytes = sum([...this.#loaded.keys()].map((asset) => asset.bytes));
  }

  async download(asset: Asset): Promise<Bytes> {
    return (await this.#fromTwin(asset)) ?? this.#fetch(asset, readExactly(asset.bytes));
  }

  /** Takes a module's file, or the parts of one that is too large for some hosts. */
  async compile(...parts: Asset[]): Promise<WebAssembly.Module> {
    const [asset] = parts;
    // Such a module is for a GPU, which may be tried and then dropped, so it is not kept.
    if (!asset || parts.length > 1) {
      return WebAssembly.compile(
        joined(await Promise.all(parts.map((part) => this.download(part)))),
      );
    }
    const { href } = this.url(asset.path);
    const module = compiledModules.get(href) ?? (await this.#compileFile(asset));
    compiledModules.set(href, module);
    this.#advance(asset, asset.bytes);
    return module;
  }

  finishProgress(): void {
    this.#onProgress?.({
      fraction: 1,
      loadedBytes: this.#totalBytes,
      totalBytes: this.#totalBytes,
    });
    this.#onProgress = undefined;
  }

  async #compileFile(asset: Asset): Promise<WebAssembly.Module> {
    if (await this.#needsTwin(asset)) return WebAssembly.compile(await this.download(asset));
    return this.#fetch(asset, compileResponse);
  }

  async #fetch<Value>(asset: Asset, read: Read<Value>): Promise<Value> {
    const url = this.url(asset.path);
    const onProgress = (bytes: number) => this.#advance(asset, bytes);
    try {
      return await download(url, { signal: this.#signal, read, onProgress });
    } catch (error) {
      this.#signal.throwIfAborted();
      throw downloadError(url, error);
    }
  }

  /**
   * Each file has a `.br` twin. A host that sends it in the file's place is best, because the
   * browser then decodes it and caches the compiled code. One small file's length shows whether
   * this host does. Content-Encoding would be hidden from a page on another origin.
   */
  async #needsTwin(asset: Asset): Promise<boolean> {
    if (asset.bytes - asset.brotliBytes < MIN_BROTLI_SAVING_BYTES) return false;
    const sample = manifest.python.foreground;
    this.#hostSendsTwins ??= this.#fetch(sample, async (response, onChunk) => {
      await readExactly(sample.bytes)(response, onChunk);
      return Number(response.headers.get("Content-Length")) === sample.brotliBytes;
    }).catch((error) => {
      this.#hostSendsTwins = undefined;
      throw error;
    });
    return !(await this.#hostSendsTwins);
  }

  /** Undefined if the twin is not needed, or if the host does not have it. */
  async #fromTwin(asset: Asset): Promise<Bytes | undefined> {
    if (!(await this.#needsTwin(asset))) return undefined;
    const url = this.url(`${asset.path}.br`);
    const onProgress = (bytes: number) =>
      this.#advance(asset, Math.round((bytes * asset.bytes) / asset.brotliBytes));
    try {
      const twin = download(url, { signal: this.#signal, read: readBytes, onProgress });
      return ofLength(asset.bytes, await this.#decoder.decompress(twin, asset.bytes));
    } catch (error) {
      this.#signal.throwIfAborted();
      if (error instanceof Stall) throw downloadError(url, error);
      return undefined;
    }
  }

  async #startDecoder(signal: AbortSignal): Promise<Remote<BrotliWorker>> {
    const [worker, module] = await Promise.all([
      spawn<BrotliWorker>(this.url(manifest.workers.brotli), "brotli", { signal, onFailure() {} }),
      this.#fetch(manifest.brotliDecoder, compileResponse),
    ]);
    await worker.call("start", [module]);
    return worker;
  }

  #advance(asset: Asset, bytes: number): void {
    this.#loaded.set(asset, Math.min(bytes, asset.bytes));
    if (!this.#totalBytes) return;
    const loadedBytes = Math.min(sum([...this.#loaded.values()]), this.#totalBytes);
    const fraction = (DOWNLOAD_SHARE * loadedBytes) / this.#totalBytes;
    if (fraction < this.#fraction + SMALLEST_STEP) return;
    this.#fraction = fraction;
    this.#onProgress?.({ fraction, loadedBytes, totalBytes: this.#totalBytes });
  }
}

/** Streaming overlaps the download and lets the browser cache the code, if the type is right. */
const compileResponse = counted(async (response) =>
  response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer()),
);

function joined(parts: Bytes[]): Bytes {
  const bytes = new Uint8Array(sum(parts.map((part) => part.length)));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
