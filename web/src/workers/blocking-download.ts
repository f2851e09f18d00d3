/** Downloads for code that cannot wait any other way: Python's `import`, or a call in WebAssembly. */

import { asHandcueError } from "../shared/errors.js";
import type { Bytes } from "../shared/protocol.js";
import { notify } from "./notices.js";

/** A blocking request shows no progress, so this limits the whole of it. */
const DOWNLOAD_LIMIT_MS = 120_000;

export function blockingDownload(url: string): Bytes {
  notify({ type: "installing", active: true });
  try {
    let request = blockingRequest(url);
    // The query gets past a 404 that the browser has cached.
    if (request.status !== 200) request = blockingRequest(`${url}?${Date.now()}`);
    if (request.status !== 200) throw new Error(`HTTP ${request.status}`);
    return new Uint8Array(request.response);
  } catch (error) {
    throw new Error(
      navigator.onLine ? `${url}: ${asHandcueError(error).message}` : "You are offline.",
    );
  } finally {
    notify({ type: "installing", active: false });
  }
}

function blockingRequest(url: string): XMLHttpRequest {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.timeout = DOWNLOAD_LIMIT_MS;
  request.send();
  return request;
}
