/**
 * Our networks run a small part of onnxruntime's code. The build finds out which, and makes a slim
 * copy of the binary in which every other function only forwards its call through a new table.
 * fallback.ts fills that table if such a function is ever called.
 *
 * Binaryen's wasm-split does the like, but its npm package does not include it.
 */

import type { Bytes } from "../../shared/protocol.js";
import { FORWARDING_TABLE, sharedName } from "./fallback.js";
import {
  append,
  countImportedFunctions,
  i32Const,
  join,
  KIND,
  list,
  OP,
  type Part,
  Reader,
  readGlobalTypes,
  readSections,
  SECTION,
  section,
  sized,
  TYPE,
  unsigned,
  writeSections,
} from "./wasm-format.js";

const MUTABLE = 1;

/** A copy in which each function notes that it ran. `functionsThatRan` reads the notes. */
export function instrumented(whole: Bytes): Bytes {
  const sections = readSections(whole);
  const bodies = section(sections, "code").list((code) => code.sized());
  const flag = [TYPE.i32, MUTABLE, ...i32Const(0), OP.end];
  const firstFlag = append(sections, "global", Array(bodies.length).fill(flag));
  const exports = bodies.map((_, index) => exported(`ran${index}`, KIND.global, firstFlag + index));
  append(sections, "export", exports);
  const noting = bodies.map((body, index) => {
    const reader = new Reader(body);
    reader.list((locals) => [locals.unsigned(), locals.take(1)]);
    const locals = body.subarray(0, body.length - reader.rest.length);
    return sized([locals, i32Const(1), OP.globalSet, unsigned(firstFlag + index), reader.rest]);
  });
  return writeSections(sections.set(SECTION.code, list(noting)));
}

export function functionsThatRan({ exports }: WebAssembly.Instance): (index: number) => boolean {
  return (index) => (exports[`ran${index}`] as WebAssembly.Global).value === 1;
}

/** `isNeeded` takes a function's place in the code section. */
export function slimmed(whole: Bytes, isNeeded: (index: number) => boolean): Bytes {
  const sections = readSections(whole);
  const signatures = section(sections, "type").list((type) => {
    type.take(1);
    return { parameters: type.sized(), results: type.sized() };
  });
  const types = section(sections, "function").list((entry) => entry.unsigned());
  const loaderType = append(sections, "type", [[TYPE.function, 0, 0]]);
  // The last slot holds the function that fills the others.
  const table = append(sections, "table", [[TYPE.funcref, 0, ...unsigned(types.length + 1)]]);
  append(sections, "export", [
    exported(FORWARDING_TABLE, KIND.table, table),
    exported(sharedName("table", 0), KIND.table, 0),
    ...readGlobalTypes(sections).map((_, at) =>
      exported(sharedName("global", at), KIND.global, at),
    ),
  ]);
  const callSlot = (slot: number, type: number): Part =>
    join([i32Const(slot), OP.callIndirect, unsigned(type), table]);
  const bodies = section(sections, "code").list((code) => code.sized());
  // It runs before the forwarding table can be set up.
  const start = section(sections, "start").unsigned() - countImportedFunctions(sections);
  const slim = bodies.map((body, index) => {
    const type = types[index] as number;
    const parameters = Array.from(signatures[type]?.parameters ?? [], (_, at) => unsigned(at));
    const forwarding = sized([
      list([]),
      callSlot(types.length, loaderType),
      ...parameters.map((local) => [OP.localGet, ...local]),
      callSlot(index, type),
      OP.end,
    ]);
    const isKept = isNeeded(index) || index === start || body.length <= forwarding.length;
    return isKept ? sized([body]) : forwarding;
  });
  return writeSections(sections.set(SECTION.code, list(slim)));
}

function exported(name: string, kind: number, index: number): Part {
  return join([sized(name), kind, unsigned(index)]);
}
