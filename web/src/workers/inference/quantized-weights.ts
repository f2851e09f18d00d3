/** Reads the networks that `handcue.site.networks.wasm_networks` prepares. */

import type { InferenceSession } from "onnxruntime-common";
import type { Bytes } from "../../shared/protocol.js";
import { headerAndBody } from "../json-header.js";

interface Header {
  graphBytes: number;
  tables: { rows: number; width: number; columns: number[] }[];
}

export function unpack(file: Bytes): { graph: Bytes; options: InferenceSession.SessionOptions } {
  const [{ graphBytes, tables }, body] = headerAndBody<Header>(file);
  const weights = new Float32Array(
    tables.reduce((count, { rows, columns }) => count + rows * columns.length, 0),
  );
  const values = new Int8Array(body.buffer, body.byteOffset, body.length);
  let [read, written] = [graphBytes, 0];
  for (const { rows, width, columns } of tables) {
    const scales = new Float32Array(body.slice(read, read + 4 * rows).buffer);
    read += scales.byteLength;
    for (const scale of scales) {
      widenRow(values.subarray(read), scale, columns, weights.subarray(written));
      read += width;
      written += columns.length;
    }
  }
  const externalData = [{ path: "weights", data: new Uint8Array(weights.buffer) }];
  return { graph: body.subarray(0, graphBytes), options: { externalData } };
}

/** A function of its own, which the engine optimises after a few rows. */
function widenRow(values: Int8Array, scale: number, columns: number[], row: Float32Array): void {
  for (let index = 0; index < columns.length; index++) {
    row[index] = scale * (values[columns[index] as number] as number);
  }
}
