/** Cuts crops with a canvas, so that only a crop's own pixels are read back. */

import type { CropRequest, Frame, Picture } from "../../shared/protocol.js";

type Canvas = OffscreenCanvasRenderingContext2D;

interface Level {
  image: Frame | OffscreenCanvas;
  width: number;
  height: number;
}

/** Bilinear sampling skips pixels, and so aliases, once it shrinks by more than this. */
const MAX_SHRINK = 2;

/** How often a picture must be halved before this crop is sampled from it. */
export function halvingsFor([, [, , sizePx], inputPx]: CropRequest): number {
  return Math.max(0, Math.ceil(Math.log2(sizePx / (inputPx * MAX_SHRINK))));
}

function createCanvas(width: number, height: number): Canvas {
  const settings = { alpha: false, willReadFrequently: true };
  const canvas = new OffscreenCanvas(width, height).getContext("2d", settings);
  if (!canvas) throw new Error("The browser gave no canvas.");
  return canvas;
}

/** The halved copies of the latest picture. Their canvases are reused from frame to frame. */
export class Pyramid {
  #canvases: Canvas[] = [];
  #pictureId = -1;
  #drawn = 0;

  /** A level, and how many times smaller it is. A tiny picture has fewer than were asked for. */
  level({ id, frame, width, height }: Picture, halvings: number): Level & { shrink: number } {
    if (id !== this.#pictureId) [this.#pictureId, this.#drawn] = [id, 0];
    let level: Level = { image: frame, width, height };
    let depth = 0;
    for (; depth < halvings && Math.min(level.width, level.height) > 1; depth++) {
      const [halfWidth, halfHeight] = [level.width >> 1, level.height >> 1];
      let canvas = this.#canvases[depth];
      if (canvas?.canvas.width !== halfWidth || canvas.canvas.height !== halfHeight) {
        canvas = this.#canvases[depth] = createCanvas(halfWidth, halfHeight);
      }
      if (depth === this.#drawn) {
        canvas.clearRect(0, 0, halfWidth, halfHeight);
        canvas.drawImage(level.image, 0, 0, level.width / 2, level.height / 2);
        this.#drawn++;
      }
      level = { image: canvas.canvas, width: halfWidth, height: halfHeight };
    }
    return { ...level, shrink: 2 ** depth };
  }

  forget(): void {
    [this.#canvases, this.#drawn] = [[], 0];
  }
}

export class CanvasCropper {
  readonly #canvas: Canvas;
  readonly #planes: Float32Array;

  constructor(inputPx: number) {
    this.#canvas = createCanvas(inputPx, inputPx);
    this.#planes = new Float32Array(3 * inputPx * inputPx);
  }

  /** Red, green and blue planes from 0 to 1. The next call overwrites them. */
  cut(picture: Picture, pyramid: Pyramid, request: CropRequest): Float32Array {
    const [, [centerX, centerY, sizePx, rotation], inputPx, replicateBorder] = request;
    const level = pyramid.level(picture, halvingsFor(request));
    const [x, y, size] = [centerX / level.shrink, centerY / level.shrink, sizePx / level.shrink];
    const canvas = this.#canvas;
    canvas.resetTransform();
    canvas.clearRect(0, 0, inputPx, inputPx);
    canvas.translate(inputPx / 2, inputPx / 2);
    canvas.scale(inputPx / size, inputPx / size);
    canvas.rotate(-rotation);
    canvas.translate(-x, -y);
    if (replicateBorder) {
      const reach = (size / 2) * (Math.abs(Math.cos(rotation)) + Math.abs(Math.sin(rotation)));
      drawBorder(canvas, level, x, y, reach);
    }
    canvas.drawImage(level.image, 0, 0, level.width, level.height);

    const pixels = new Uint32Array(canvas.getImageData(0, 0, inputPx, inputPx).data.buffer);
    const [planes, count] = [this.#planes, pixels.length];
    for (let index = 0; index < count; index++) {
      const pixel = pixels[index] as number;
      planes[index] = (pixel & 255) * (1 / 255);
      planes[index + count] = ((pixel >> 8) & 255) * (1 / 255);
      planes[index + 2 * count] = ((pixel >> 16) & 255) * (1 / 255);
    }
    return planes;
  }
}

/** A canvas cannot clamp, so the outermost rows, columns and corners are stretched instead. */
function drawBorder(canvas: Canvas, level: Level, x: number, y: number, reach: number): void {
  // Each span is [source start, source length, start, length]. The outer ones run a little under
  // their neighbours, or black would show through the antialiased seams.
  const spans = (center: number, length: number) => {
    const overlap = Math.min(2 + reach / 32, length);
    const [before, after] = [reach - center, center + reach - length];
    return [
      before > 0 && ([0, 1, -before - 1, before + 1 + overlap] as const),
      after > 0 && ([length - 1, 1, length - overlap, after + 1 + overlap] as const),
      [0, length, 0, length] as const,
    ].filter((span) => span !== false);
  };
  const [columns, rows] = [spans(x, level.width), spans(y, level.height)];
  for (const row of rows) {
    for (const column of columns) {
      if (row === rows.at(-1) && column === columns.at(-1)) continue;
      const [[sourceX, sourceWidth, left, width], [sourceY, sourceHeight, top, height]] = [
        column,
        row,
      ];
      const { image } = level;
      canvas.drawImage(
        image,
        sourceX,
        sourceY,
        sourceWidth,
        sourceHeight,
        left,
        top,
        width,
        height,
      );
    }
  }
}
