/**
 * If the slim onnxruntime of slimming.ts calls a function that it lacks, the whole binary is
 * instantiated beside it on the same memory, table and globals, and the call goes on there.
 */

import type { Bytes } from "../../shared/protocol.js";
import {
  append,
  countImportedFunctions,
  i32Const,
  join,
  KIND,
  list,
  OP,
  type Part,
  readGlobalTypes,
  readSections,
  SECTION,
  type Sections,
  section,
  sized,
  TYPE,
  unsigned,
  writeSections,
} from "./wasm-format.js";

export const FORWARDING_TABLE = "forwarding";
const SLIM = "slim";
/** The flag of an element segment that names its table. */
const ACTIVE_IN_TABLE = 2;

export function sharedName(kind: "table" | "global", index: number): string {
  return `${kind}${index}`;
}

/** `getWhole` has to block, because it is called in the middle of the slim module's code. */
export function fallBackOnWhole(
  slim: WebAssembly.Instance,
  imports: WebAssembly.Imports,
  getWhole: () => Bytes,
): void {
  const table = slim.exports[FORWARDING_TABLE] as WebAssembly.Table;
  let isFilled = false;
  const fill = () => {
    if (isFilled) return;
    try {
      const module = new WebAssembly.Module(asGuest(getWhole()));
      new WebAssembly.Instance(module, { ...imports, [SLIM]: slim.exports });
      isFilled = true;
    } catch (error) {
      // The runtime is left in the middle of a call, so the page has to replace the worker.
      reportError(error);
      throw error;
    }
  };
  table.set(table.length - 1, asWasmFunction(fill));
}

/** The module imports the state that it used to define, and only fills the forwarding table. */
function asGuest(whole: Bytes): Bytes {
  const sections = readSections(whole);
  const importedFunctions = countImportedFunctions(sections);
  const anyTable = [TYPE.funcref, 0, 0];
  append(sections, "import", [
    imported(sharedName("table", 0), KIND.table, anyTable),
    imported(FORWARDING_TABLE, KIND.table, anyTable),
    ...readGlobalTypes(sections).map((type, index) =>
      imported(sharedName("global", index), KIND.global, type),
    ),
  ]);
  const functions = Array.from({ length: section(sections, "function").unsigned() }, (_, index) =>
    unsigned(importedFunctions + index),
  );
  const segment = join([ACTIVE_IN_TABLE, 1, i32Const(0), OP.end, KIND.function, list(functions)]);
  sections.set(SECTION.element, list([segment]));
  for (const name of ["table", "global", "start"] as const) sections.delete(SECTION[name]);
  return writeSections(sections);
}

/** A table holds only WebAssembly's functions, which a module makes by exporting its import. */
function asWasmFunction(action: () => void): WebAssembly.ExportValue | undefined {
  const sections: Sections = new Map([
    [SECTION.type, list([[TYPE.function, 0, 0]])],
    [SECTION.import, list([imported("action", KIND.function, 0)])],
    [SECTION.export, list([join([sized("action"), KIND.function, 0])])],
  ]);
  const module = new WebAssembly.Module(writeSections(sections));
  return new WebAssembly.Instance(module, { [SLIM]: { action } }).exports.action;
}

function imported(name: string, kind: number, type: Part): Part {
  return join([sized(SLIM), sized(name), kind, type]);
}
