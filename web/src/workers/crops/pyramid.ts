/** Halved copies of a picture, from which a crop that shrinks it much is sampled. */

import type { CropRequest } from "../../shared/protocol.js";

export type Canvas = OffscreenCanvasRenderingContext2D;

/** The top left `width` x `height` pixels of `image`. */
export interface Level {
  image: ImageBitmap | VideoFrame | OffscreenCanvas;
  width: number;
  height: number;
}

/** Bilinear sampling skips pixels, and so aliases, once it shrinks by more than this. */
const MAX_SHRINK = 2;

/** How often a picture must be halved before this crop is sampled from it. */
export function halvingsFor([, [, , sizePx], inputPx]: CropRequest): number {
  return Math.max(0, Math.ceil(Math.log2(sizePx / (inputPx * MAX_SHRINK))));
}

/** `canvas` itself if it is large enough, because making one takes longer than drawing on it. */
export function canvasFor(width: number, height: number, canvas?: Canvas): Canvas {
  const { width: oldWidth = 0, height: oldHeight = 0 } = canvas?.canvas ?? {};
  if (canvas && oldWidth >= width && oldHeight >= height) return canvas;
  const larger = new OffscreenCanvas(Math.max(width, oldWidth), Math.max(height, oldHeight));
  const context = larger.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("The browser gave no canvas.");
  return context;
}

export class Pyramid {
  #canvases: Canvas[] = [];
  #base: Level | undefined;
  #drawn = 0;

  /** A level, and how many times smaller it is. A tiny picture has fewer than were asked for. */
  level(base: Level, halvings: number): Level & { shrink: number } {
    if (base !== this.#base) [this.#base, this.#drawn] = [base, 0];
    let level = base;
    let depth = 0;
    for (; depth < halvings && Math.min(level.width, level.height) > 1; depth++) {
      const [width, height] = [level.width >> 1, level.height >> 1];
      const canvas = canvasFor(width, height, this.#canvases[depth]);
      this.#canvases[depth] = canvas;
      if (depth === this.#drawn) {
        canvas.clearRect(0, 0, width, height);
        canvas.drawImage(level.image, 0, 0, 2 * width, 2 * height, 0, 0, width, height);
        this.#drawn++;
      }
      level = { image: canvas.canvas, width, height };
    }
    return { ...level, shrink: 2 ** depth };
  }

  forget(): void {
    [this.#canvases, this.#base] = [[], undefined];
  }
}
