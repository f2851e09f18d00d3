/** Copies out the part of a video frame that some crops need. Drawing a frame converts it all. */

import type { CropRequest, Frame, Picture } from "../../shared/protocol.js";
import { type Canvas, canvasFor, type Level } from "./pyramid.js";

/** Room for the frame's later crops, which lie close to its first ones. */
const SPARE = 1.25;
/** Corners fall on the grid of the halved copies, and so of subsampled colour too. */
const GRID_PX = 16;

export interface Region extends Level {
  left: number;
  top: number;
}

/** Whether this is a video frame that is shown just as its pixels are stored. */
export function isPlainVideo(frame: Frame): frame is VideoFrame {
  if (!("visibleRect" in frame) || !frame.visibleRect) return false;
  const { rotation, flip } = frame as { rotation?: number; flip?: boolean };
  const { width, height } = frame.visibleRect;
  return !rotation && !flip && width === frame.displayWidth && height === frame.displayHeight;
}

/** How far a crop extends from its centre along either axis of the picture. */
export function reachOf([, [, , sizePx, rotation]]: CropRequest): number {
  return (sizePx / 2) * (Math.abs(Math.cos(rotation)) + Math.abs(Math.sin(rotation)));
}

/** The start and the length, along one axis, of what the crops cover. It is never empty. */
function span(requests: CropRequest[], axis: 0 | 1, length: number, spare: number) {
  const ends = requests.flatMap((request) =>
    [-1, 1].map((side) => (request[1][axis] + side * spare * reachOf(request)) / GRID_PX),
  );
  const first = Math.min(Math.max(Math.min(...ends), 0), (length - 1) / GRID_PX);
  const start = GRID_PX * Math.floor(first);
  const end = Math.min(GRID_PX * (Math.floor(Math.max(...ends, first)) + 1), length);
  return [start, end - start] as const;
}

export class RegionReader {
  #canvas: Canvas | undefined;
  #bytes = new Uint8ClampedArray();
  #latest: { frame: Frame; region: Region } | undefined;
  #converted: ImageBitmap | undefined;

  /** It is the same object for as long as that covers the picture's crops. */
  async regionFor(picture: Picture, requests: CropRequest[]): Promise<Region> {
    const latest = this.#latest;
    // Not by its id: a frame that was lent to the GPU worker comes back as another object.
    if (latest?.frame === picture.frame && covers(latest.region, picture, requests)) {
      return latest.region;
    }
    const region = (await this.#copied(picture, requests)) ?? (await this.#whole(picture));
    this.#latest = { frame: picture.frame, region };
    return region;
  }

  async #copied(picture: Picture, requests: CropRequest[]): Promise<Region | undefined> {
    const { frame } = picture;
    if (!isPlainVideo(frame)) return undefined;
    const [left, width] = span(requests, 0, picture.width, SPARE);
    const [top, height] = span(requests, 1, picture.height, SPARE);
    const { x = 0, y = 0 } = frame.visibleRect ?? {};
    const size = 4 * width * height;
    if (this.#bytes.length < size) this.#bytes = new Uint8ClampedArray(size);
    const bytes = this.#bytes.subarray(0, size);
    try {
      const rect = { x: x + left, y: y + top, width, height };
      await frame.copyTo(bytes, { rect, format: "RGBA" });
    } catch {
      // Some frames can be drawn but not read, such as those of HDR video on a GPU.
      return undefined;
    }
    this.#canvas = canvasFor(width, height, this.#canvas);
    this.#canvas.putImageData(new ImageData(bytes, width), 0, 0);
    return { image: this.#canvas.canvas, left, top, width, height };
  }

  async #whole({ frame, width, height }: Picture): Promise<Region> {
    this.#converted?.close();
    this.#converted = frame instanceof ImageBitmap ? undefined : await createImageBitmap(frame);
    return { image: this.#converted ?? frame, left: 0, top: 0, width, height };
  }
}

function covers(region: Region, picture: Picture, requests: CropRequest[]): boolean {
  const [left, width] = span(requests, 0, picture.width, 1);
  const [top, height] = span(requests, 1, picture.height, 1);
  const fitsAcross = left >= region.left && left + width <= region.left + region.width;
  return fitsAcross && top >= region.top && top + height <= region.top + region.height;
}
