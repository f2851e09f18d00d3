/** Cuts crops with a canvas, so that only a crop's own pixels are read back. */

import type { CropRequest, Picture } from "../../shared/protocol.js";
import { RegionReader, reachOf } from "./frame-region.js";
import { type Canvas, canvasFor, halvingsFor, type Level, Pyramid } from "./pyramid.js";

export class CanvasCropper {
  readonly #regions = new RegionReader();
  readonly #pyramid = new Pyramid();
  #canvas: Canvas | undefined;

  /** Gives a function that cuts any of these crops, until the next call. */
  async prepare(
    picture: Picture,
    requests: CropRequest[],
  ): Promise<(request: CropRequest) => ImageData> {
    const region = await this.#regions.regionFor(picture, requests);
    return (request) => {
      const [, [centerX, centerY, sizePx, rotation], inputPx, replicateBorder] = request;
      const { shrink, ...level } = this.#pyramid.level(region, halvingsFor(request));
      const [x, y] = [(centerX - region.left) / shrink, (centerY - region.top) / shrink];
      const canvas = canvasFor(inputPx, inputPx, this.#canvas);
      this.#canvas = canvas;
      canvas.save();
      canvas.beginPath();
      canvas.rect(0, 0, inputPx, inputPx);
      canvas.clip();
      canvas.fillRect(0, 0, inputPx, inputPx);
      canvas.translate(inputPx / 2, inputPx / 2);
      canvas.scale((inputPx * shrink) / sizePx, (inputPx * shrink) / sizePx);
      canvas.rotate(-rotation);
      canvas.translate(-x, -y);
      if (replicateBorder) drawBorder(canvas, level, x, y, reachOf(request) / shrink);
      const { image, width, height } = level;
      canvas.drawImage(image, 0, 0, width, height, 0, 0, width, height);
      canvas.restore();
      return canvas.getImageData(0, 0, inputPx, inputPx);
    };
  }

  /** Frees the halved copies of a photo. */
  forget(): void {
    this.#pyramid.forget();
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
