/** As much of WebAssembly's binary format as it takes to edit a module without reading its code. */

import type { Bytes } from "../../shared/protocol.js";

export const SECTION = {
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  global: 6,
  export: 7,
  start: 8,
  element: 9,
  code: 10,
} as const;
export const KIND = { function: 0, table: 1, memory: 2, global: 3 } as const;
export const OP = {
  end: 0x0b,
  callIndirect: 0x11,
  localGet: 0x20,
  globalSet: 0x24,
  i32Const: 0x41,
};
export const TYPE = { i32: 0x7f, funcref: 0x70, function: 0x60 };

const HAS_MAXIMUM = 1;
const PREAMBLE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** Each section's content by its id, in the module's order. */
export type Sections = Map<number, Bytes>;
/** A number stands for one byte. */
export type Part = number | number[] | Bytes;

export class Reader {
  #rest: Bytes;

  constructor(bytes: Bytes) {
    this.#rest = bytes;
  }

  get rest(): Bytes {
    return this.#rest;
  }

  take(length: number): Bytes {
    const taken = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return taken;
  }

  unsigned(): number {
    const bytes = this.take(this.#rest.findIndex((byte) => byte < 0x80) + 1);
    return bytes.reduceRight((value, byte) => value * 0x80 + (byte & 0x7f), 0);
  }

  /** Bytes that follow their own length. */
  sized(): Bytes {
    return this.take(this.unsigned());
  }

  list<Item>(read: (reader: Reader) => Item): Item[] {
    return Array.from({ length: this.unsigned() }, () => read(this));
  }
}

export function readSections(module: Bytes): Sections {
  const [reader, sections] = [new Reader(module.subarray(PREAMBLE.length)), new Map()];
  while (reader.rest.length) sections.set(reader.unsigned(), reader.sized());
  return sections;
}

export function section(sections: Sections, name: keyof typeof SECTION): Reader {
  const content = sections.get(SECTION[name]);
  if (!content) throw new Error(`The module has no ${name} section.`);
  return new Reader(content);
}

/** They come first among the functions' indices. */
export function countImportedFunctions(sections: Sections): number {
  const kinds = section(sections, "import").list((entry) => {
    const [, , kind, typeOrFlags] = [
      entry.sized(),
      entry.sized(),
      entry.unsigned(),
      entry.unsigned(),
    ];
    if (kind === KIND.function) return kind;
    if (kind !== KIND.memory) throw new Error("An import is neither a function nor a memory.");
    entry.unsigned();
    if (typeOrFlags & HAS_MAXIMUM) entry.unsigned();
    return kind;
  });
  return kinds.filter((kind) => kind === KIND.function).length;
}

/** Each is a value type and whether it is mutable. */
export function readGlobalTypes(sections: Sections): Bytes[] {
  return section(sections, "global").list((global) => {
    const type = global.take(2);
    if (global.unsigned() !== OP.i32Const) throw new Error("A global is no plain i32.");
    global.unsigned();
    global.take(1);
    return type;
  });
}

/** Adds entries at a section's end, so that the others keep their indices. Gives the first's place. */
export function append(sections: Sections, name: keyof typeof SECTION, entries: Part[]): number {
  const reader = section(sections, name);
  const count = reader.unsigned();
  sections.set(SECTION[name], join([unsigned(count + entries.length), reader.rest, ...entries]));
  return count;
}

export function writeSections(sections: Sections): Bytes {
  const parts = [...sections].flatMap(([id, content]) => [id, unsigned(content.length), content]);
  return join([PREAMBLE, ...parts]);
}

export function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...unsigned(value >>> 7)];
}

/** For a value that is not negative. Its encoding is signed, so the top bit has to stay clear. */
export function i32Const(value: number): number[] {
  const bytes = unsigned(value);
  const last = bytes.pop() as number;
  return [OP.i32Const, ...bytes, ...(last < 0x40 ? [last] : [0x80 | last, 0])];
}

export function sized(content: Part[] | string): Bytes {
  const bytes = join(typeof content === "string" ? [new TextEncoder().encode(content)] : content);
  return join([unsigned(bytes.length), bytes]);
}

export function list(items: Part[]): Bytes {
  return join([unsigned(items.length), ...items]);
}

export function join(parts: Part[]): Bytes {
  const pieces = parts.map((part) => (typeof part === "number" ? [part] : part));
  const bytes = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes;
}
