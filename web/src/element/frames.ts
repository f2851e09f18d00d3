/**
 * Calls `handle` for new frames, one call at a time. Frames that arrive meanwhile are dropped,
 * and the next call starts at once on the newest. It rejects when `handle` does.
 */
export async function forNewestFrames(
  video: HTMLVideoElement,
  signal: AbortSignal,
  handle: () => Promise<void>,
): Promise<void> {
  let fresh = true;
  let wake = () => {};
  let request = video.requestVideoFrameCallback(function onFrame() {
    request = video.requestVideoFrameCallback(onFrame);
    fresh = true;
    wake();
  });
  signal.addEventListener("abort", () => {
    video.cancelVideoFrameCallback(request);
    wake();
  });

  while (!signal.aborted) {
    // A looping file has no picture while it seeks back.
    if (fresh && video.readyState >= video.HAVE_CURRENT_DATA) {
      fresh = false;
      await handle();
    } else {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  }
}
