import type { Notice } from "../shared/protocol.js";

export function notify(notice: Notice): void {
  self.postMessage({ notice });
}

/** Holds a lock for life, which the page waits for. Locks exist on secure origins only. */
export function announceLife(): void {
  const lock = `handcue-${Math.random()}`;
  const holdForever = () => new Promise(() => notify({ type: "alive", lock }));
  navigator.locks?.request(lock, holdForever).catch(() => {});
}
