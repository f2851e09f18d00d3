import type { HandCueElement } from "../../index.js";
import type { Manifest } from "../../shared/manifest.js";
import { byId, onClick } from "../elements.js";

declare const MANIFEST: Manifest;

const PATIENCE_MS = 10_000;

function offerUpdates(registration: ServiceWorkerRegistration): void {
  onClick("reload", () => location.reload());
  // A worker found while loading belongs to the deploy that this page is from, so only those
  // found on coming back to the tab are news.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    registration.onupdatefound = () => {
      navigator.serviceWorker.oncontrollerchange = () => {
        byId("update", HTMLElement).hidden = false;
      };
    };
    // Offline, the check fails and the kept version stays.
    registration.update().catch(() => {});
  });
}

/**
 * Registers the service worker. It resolves once the worker sees this page's requests, so that
 * a first visit's downloads are kept, or once it is clear that it will not do so soon.
 */
export function keepForOffline(): Promise<unknown> {
  // Insecure origins and some private windows have no service workers. The page needs none.
  return new Promise((resolve) => {
    const workers = navigator.serviceWorker;
    if (!workers || workers.controller) resolve(null);
    setTimeout(resolve, PATIENCE_MS);
    workers?.addEventListener("controllerchange", resolve);
    workers?.ready.then(({ active }) => active?.postMessage([]));
    workers
      ?.register("service-worker.js", { scope: "./" })
      .then((registration) => {
        // After a forced reload, the active worker leaves the page alone.
        if (registration.active) resolve(null);
        offerUpdates(registration);
      })
      .catch(resolve);
  });
}

/** Hard hands and ASL need files that the first result does not, so they are fetched after it. */
export function keepExtrasForOffline(cue: HandCueElement): void {
  let isKept = false;
  const keep = () => {
    const backend = cue.recognizer?.backend;
    if (isKept || !backend) return;
    const { packs, networks, slimOnnxruntime } = MANIFEST;
    const extras = [...Object.values(packs), networks.fast.largeKeypoints.files[backend]];
    // The slim runtime should never need it, but offline it would have nowhere else to turn.
    extras.push(slimOnnxruntime.whole);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      isKept = true;
      byId("offline-ready", HTMLElement).hidden = false;
    };
    const paths = extras.map(({ path }) => path);
    navigator.serviceWorker?.controller?.postMessage(paths, [port2]);
  };
  cue.addEventListener("handcue-hands", keep, { once: true });
  addEventListener("online", keep);
}
