/** Some GPU drivers compute nonsense without an error. A picture with a known answer shows it. */

import type { Network } from "../../shared/manifest.js";

/** Of the largest expected value: above float32's error, and far below a wrong kernel's. */
const TOLERANCE = 0.01;

/** The same picture as `handcue.site.networks.known_answers.pattern`. */
export function testPattern({ inputPx }: Network): ImageData {
  const image = new ImageData(inputPx, inputPx);
  for (let y = 0; y < inputPx; y++) {
    for (let x = 0; x < inputPx; x++) {
      image.data.set([x & 255, (2 * y) & 255, (x ^ y) & 255, 255], 4 * (y * inputPx + x));
    }
  }
  return image;
}

export function isKnownAnswer({ knownAnswer }: Network, output: Float32Array): boolean {
  const allowed = TOLERANCE * Math.max(...knownAnswer.map(([, value]) => Math.abs(value)));
  return knownAnswer.every(([index, value]) => Math.abs(Number(output[index]) - value) <= allowed);
}
