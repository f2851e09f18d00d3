/** A network's input: red, green and blue planes from 0 to 1. */
export function fillPlanes(rgba: Uint8ClampedArray, planes: Float32Array): Float32Array {
  const pixels = new Uint32Array(rgba.buffer);
  const count = pixels.length;
  for (let index = 0; index < count; index++) {
    const pixel = pixels[index] as number;
    planes[index] = (pixel & 255) * (1 / 255);
    planes[index + count] = ((pixel >> 8) & 255) * (1 / 255);
    planes[index + 2 * count] = ((pixel >> 16) & 255) * (1 / 255);
  }
  return planes;
}
