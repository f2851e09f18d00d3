/** Puts a camera, a borrowed stream or a file into the preview, until `signal` takes it out. */

import { takePicture } from "../recognizer/pictures.js";
import type { Picture } from "../shared/protocol.js";
import { stopTracks } from "./camera.js";
import { SourceError } from "./errors.js";

export interface Source {
  /** A photo, which is recognised once. Without one, the video plays. */
  photo?: Picture;
  /** A camera or a stream, as opposed to a file. */
  live: boolean;
  /** Called when the tab is hidden, and when tracking starts or resumes. */
  setActive(active: boolean): void;
}

function hasFrame(video: HTMLVideoElement, signal: AbortSignal, failure: SourceError) {
  signal.addEventListener("abort", () => {
    video.srcObject = null;
    video.removeAttribute("src");
    video.load();
  });
  return new Promise<void>((resolve, reject) => {
    // A file with sound alone loads without a picture.
    const loaded = () => (video.videoWidth ? resolve() : reject(failure));
    video.addEventListener("loadeddata", loaded, { signal });
    video.addEventListener("error", () => reject(failure), { signal });
  });
}

function play(video: HTMLVideoElement): void {
  // It rejects when a pause or a new source overtakes it; real faults raise the error event.
  video.play().catch(() => {});
}

export async function showStream(
  video: HTMLVideoElement,
  stream: MediaStream,
  signal: AbortSignal,
): Promise<Source> {
  const failure = new SourceError("media", "The stream has no live video track.");
  if (!stream.getVideoTracks().some((track) => track.readyState === "live")) throw failure;
  video.srcObject = stream;
  play(video);
  await hasFrame(video, signal, failure);
  return { live: true, setActive: (active) => (active ? play(video) : video.pause()) };
}

/** Unlike a borrowed stream, the element's own camera is muted and stopped as it sees fit. */
export async function showCamera(
  video: HTMLVideoElement,
  stream: MediaStream,
  signal: AbortSignal,
): Promise<Source> {
  signal.addEventListener("abort", () => stopTracks(stream));
  const source = await showStream(video, stream, signal);
  return {
    live: true,
    setActive(active) {
      for (const track of stream.getTracks()) track.enabled = active;
      source.setActive(active);
    },
  };
}

export async function showVideo(
  video: HTMLVideoElement,
  url: string,
  signal: AbortSignal,
  failure = new SourceError(
    "media",
    `The video ${url} is missing, refuses other origins, or is in a format this browser lacks.`,
  ),
): Promise<Source> {
  video.src = url;
  // A clip that plays once waits for the recognizer, so that none of it is missed.
  if (video.loop) play(video);
  await hasFrame(video, signal, failure);
  return { live: false, setActive: (active) => (active ? play(video) : video.pause()) };
}

export async function showFile(
  video: HTMLVideoElement,
  file: Blob,
  signal: AbortSignal,
): Promise<Source> {
  if (file.type.startsWith("video/")) {
    const url = URL.createObjectURL(file);
    signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    return showVideo(video, url, signal, new SourceError("media"));
  }
  const photo = await takePicture(file);
  if (!photo) throw new SourceError("media");
  if (signal.aborted) photo.frame.close();
  signal.addEventListener("abort", () => photo.frame.close());
  return { photo, live: false, setActive() {} };
}
