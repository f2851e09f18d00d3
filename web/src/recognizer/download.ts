/** Downloading one file: it never hangs for good, and a cached failure does not last. */

import { asHandcueError, type ErrorCode, HandcueError } from "../shared/errors.js";
import type { Bytes } from "../shared/protocol.js";
import { childController } from "./abort.js";

const STALL_LIMIT_S = 30;
const ASSET_HINT = "Check that handcue's assets are served there (see assetBase).";
const CONNECTION_HINT = "Check your connection, and try again.";

/** Counted over all downloads, because on a slow line one may wait long behind the others. */
let chunksReceived = 0;

export class Stall extends Error {
  override readonly message = `nothing arrived for ${STALL_LIMIT_S} seconds`;
}

/** Single-page hosts answer a missing file with their index page. */
class WrongFile extends Error {
  override readonly message = "another file came instead";
}

/** Aborts `controller` if the line goes silent. It counts ticks, so a laptop's sleep is no stall. */
export function abortOnStall(controller: AbortController): void {
  if (controller.signal.aborted) return;
  let [seen, silentTicks] = [chunksReceived, 0];
  const timer = setInterval(() => {
    silentTicks = seen === chunksReceived ? silentTicks + 1 : 0;
    seen = chunksReceived;
    if (silentTicks >= STALL_LIMIT_S) controller.abort(new Stall());
  }, 1000);
  controller.signal.addEventListener("abort", () => clearInterval(timer));
}

/** Reports the length of each chunk, and rejects if the response is not the wanted file. */
export type Read<Value> = (response: Response, onChunk: (bytes: number) => void) => Promise<Value>;

export interface Transfer<Value> {
  signal: AbortSignal;
  read: Read<Value>;
  onProgress?(receivedBytes: number): void;
}

/** A host that marks a folder as immutable marks its 404s too, so a second try skips the cache. */
export async function download<Value>(
  url: string | URL,
  transfer: Transfer<Value>,
): Promise<Value> {
  try {
    return await fetchOnce(url, "default", transfer);
  } catch (error) {
    if (error instanceof Stall) throw error;
    return fetchOnce(url, "reload", transfer);
  }
}

export async function fetchOnce<Value>(
  url: string | URL,
  cache: RequestCache,
  { signal, read, onProgress }: Transfer<Value>,
): Promise<Value> {
  const attempt = childController(signal);
  abortOnStall(attempt);
  let receivedBytes = 0;
  const onChunk = (bytes: number) => {
    chunksReceived++;
    receivedBytes += bytes;
    onProgress?.(receivedBytes);
  };
  try {
    const response = await fetch(url, { cache, signal: attempt.signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await read(response, onChunk);
  } catch (error) {
    attempt.signal.throwIfAborted();
    throw error;
  } finally {
    attempt.abort();
  }
}

/** For what must have the response itself. The chunks are counted on a copy. */
export function counted<Value>(use: (response: Response) => Promise<Value>): Read<Value> {
  return async (response, onChunk) => {
    const count = async () => {
      const reader = response.clone().body?.getReader();
      for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
        onChunk(part.value.length);
      }
    };
    return (await Promise.all([count(), use(response)]))[1];
  };
}

export const readBytes: Read<Bytes> = counted(
  async (response) => new Uint8Array(await response.arrayBuffer()),
);

/** Reads straight into one buffer, which takes a third of the CPU time of `readBytes`. */
export function readExactly(length: number): Read<Bytes> {
  return async (response, onChunk) => {
    const reader = inPlaceReader(response);
    if (!reader) return ofLength(length, await readBytes(response, onChunk));
    let [buffer, filled] = [new ArrayBuffer(length), 0];
    while (filled < length) {
      const { value, done } = await reader.read(new Uint8Array(buffer, filled));
      if (done) throw new WrongFile();
      // Each read moves the memory to a new ArrayBuffer.
      [buffer, filled] = [value.buffer, filled + value.length];
      onChunk(value.length);
    }
    if (!(await reader.read(new Uint8Array(1))).done) throw new WrongFile();
    return new Uint8Array(buffer);
  };
}

export function ofLength(length: number, bytes: Bytes): Bytes {
  if (bytes.length !== length) throw new WrongFile();
  return bytes;
}

/** Safari and older versions of Chrome have none. */
function inPlaceReader(response: Response): ReadableStreamBYOBReader | undefined {
  try {
    return response.body?.getReader({ mode: "byob" });
  } catch {
    return undefined;
  }
}

/** `hint` says what to do if the connection is not to blame. */
export function downloadError(
  what: string | URL,
  cause: unknown,
  code: ErrorCode = "asset",
  hint = ASSET_HINT,
): HandcueError {
  const message =
    navigator.onLine === false
      ? `You are offline, so ${what} could not be loaded. Connect, and try again.`
      : `Could not load ${what} (${asHandcueError(cause).message}). ` +
        (cause instanceof Stall ? CONNECTION_HINT : hint);
  return new HandcueError(code, message);
}
