/**
 * In WebKit, a function read from a WebAssembly table is not the same object as its export (WebKit
 * bug 165825). Emscripten then gives each such export a second slot, which moves every function
 * that is linked later. So the build notes the exports' slots, and a worker puts them there itself.
 */

export type ExportSlots = [exportIndex: number, slot: number][];

export function functionTable({ exports }: WebAssembly.Instance): WebAssembly.Table {
  return exports.__indirect_function_table as WebAssembly.Table;
}

export function findExportSlots(instance: WebAssembly.Instance): ExportSlots {
  const table = functionTable(instance);
  const slots = new Map(Array.from({ length: table.length }, (_, slot) => [table.get(slot), slot]));
  return Object.values(instance.exports).flatMap((exported, index): ExportSlots => {
    const slot = slots.get(exported);
    return slot === undefined ? [] : [[index, slot]];
  });
}

export function fillExportSlots(instance: WebAssembly.Instance, slots: ExportSlots): void {
  const [table, exported] = [functionTable(instance), Object.values(instance.exports)];
  const keepsIdentity = slots.slice(0, 1).every(([index, at]) => table.get(at) === exported[index]);
  if (keepsIdentity) return;
  for (const [index, slot] of slots) table.set(slot, exported[index]);
}
