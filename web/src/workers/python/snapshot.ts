/**
 * Python's memory once numpy and the core are imported: the build saves it, and a worker starts
 * from it. Pyodide's own snapshots cannot hold numpy, whose libraries land at new addresses on each
 * start. Here they are linked before any code runs, which gives them the same ones every time.
 *
 * This leans on Pyodide's private parts, so its version is pinned.
 */

import { loadPyodide, type PyodideAPI, type PyodideConfig } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import type { Bytes, PythonRuntime } from "../../shared/protocol.js";
import {
  type ExportSlots,
  fillExportSlots,
  findExportSlots,
  functionTable,
} from "./function-table.js";

/** Memory is compared, and stored where it differs, in blocks of this many bytes. */
const BLOCK = 256;

type Libraries = PythonRuntime["libraries"];

/** `avoidWasmGc` is read by a line that scripts/bundle.mjs adds to Pyodide. */
type Config = PyodideConfig & { avoidWasmGc?: boolean };

type Range = [start: number, end: number];

/** The header is JSON. It is a file of its own, so that linking need not wait for the body. */
interface Snapshot {
  header: string;
  body: Blob;
}

/** The body holds the bytes of the runs. */
interface Header {
  exportSlots: ExportSlots;
  layout: string;
  references: unknown;
  memoryBytes: number;
  runs: Range[];
  /** Of the memory that linking fills and the runs leave alone. */
  inherited: number;
}

type Instantiate = (
  imports: object,
  done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
) => object;

interface Hooks {
  /** Before Emscripten looks at the interpreter's exports. */
  onInstantiated?(instance: WebAssembly.Instance): void;
  /** Once the libraries are linked, and before any code has run. */
  onLinked?(emscripten: Emscripten, instance: WebAssembly.Instance): void;
  onCreated?(emscripten: Emscripten): Promise<void>;
}

interface Emscripten {
  API: { restoreSnapshot(snapshot: Bytes): unknown; serializeHiwireState(): unknown };
  GOT: Record<string, WebAssembly.Global>;
  HEAPU8: Bytes;
  HEAP32: Int32Array;
  instantiateWasm: Instantiate;
  preloadedWasm: Record<string, object>;
  loadWebAssemblyModule(module: WebAssembly.Module, flags: object, path: string): object;
  growMemory(bytes: number): void;
  _sbrk(increment: number): number;
  _emscripten_stack_get_base(): number;
  _emscripten_stack_get_end(): number;
  __PyRuntime: number;
  __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET: number;
}

export async function makeSnapshot(
  config: PyodideConfig,
  libraries: Libraries,
  prepare: (pyodide: PyodideAPI) => void,
): Promise<Snapshot> {
  let exportSlots: ExportSlots = [];
  let save = (): Snapshot => ({ header: "", body: new Blob() });
  const saving = { ...config, _makeSnapshot: true };
  const pyodide = await loadLinked(saving, libraries, {
    onInstantiated(instance) {
      exportSlots = findExportSlots(instance);
    },
    onLinked(emscripten, instance) {
      const [linked, layout] = [
        emscripten.HEAPU8.slice(0, emscripten._sbrk(0)),
        layoutOf(emscripten, instance),
      ];
      save = () => changedMemory(emscripten, linked, { exportSlots, layout });
    },
  });
  prepare(pyodide);
  return save();
}

/** Rejects if this engine has put anything at another address than the build's engine did. */
export function loadSnapshot(
  config: Config,
  libraries: Libraries,
  headerFile: Bytes,
  arrivingBody: Promise<Bytes>,
): Promise<PyodideAPI> {
  const header: Header = JSON.parse(new TextDecoder().decode(headerFile));
  let linkedBytes: number | undefined;
  // Pyodide only hands this to `restoreSnapshot`, which is replaced below.
  const loading = { ...config, _loadSnapshot: headerFile };
  return loadLinked(loading, libraries, {
    onInstantiated: (instance) => fillExportSlots(instance, header.exportSlots),
    onLinked(emscripten, instance) {
      if (layoutOf(emscripten, instance) === header.layout) linkedBytes = emscripten._sbrk(0);
    },
    async onCreated(emscripten) {
      const body = await arrivingBody;
      emscripten.API.restoreSnapshot = () => {
        if (linkedBytes && restore(emscripten, linkedBytes, header, body)) return header.references;
        throw new Error("The snapshot does not fit this engine.");
      };
    },
  });
}

/** Starts Pyodide with the libraries linked already. */
export function loadLinked(
  { avoidWasmGc, ...config }: Config,
  libraries: Libraries,
  { onInstantiated, onLinked, onCreated }: Hooks = {},
): Promise<PyodideAPI> {
  return loadPyodide({
    ...config,
    async createPyodideModule(settings) {
      // Emscripten turns its settings into the module.
      const emscripten = Object.assign(settings, { avoidWasmGc }) as unknown as Emscripten;
      const { instantiateWasm } = emscripten;
      // Pyodide would only log an error in here, and then never finish starting.
      const failed = new Promise<never>((_, reject) => {
        emscripten.instantiateWasm = (imports, done) =>
          instantiateWasm(imports, (instance, module) => {
            try {
              onInstantiated?.(instance);
              skipOpenGl(emscripten);
              done(instance, module);
              link(emscripten, libraries);
              onLinked?.(emscripten, instance);
            } catch (error) {
              reject(error);
            }
          });
      });
      const module = await Promise.race([failed, createPyodideModule(settings)]);
      await onCreated?.(emscripten);
      return module;
    },
  });
}

/** Or each of some 260 OpenGL functions, which nothing calls, gets a wrapper compiled. */
function skipOpenGl(emscripten: Emscripten): void {
  for (const [name, address] of Object.entries(emscripten.GOT)) {
    if (name.startsWith("emscripten_gl")) address.value = 0;
  }
}

function link(emscripten: Emscripten, libraries: Libraries): void {
  for (const [path, library] of Object.entries(libraries)) {
    emscripten.preloadedWasm[path] = emscripten.loadWebAssemblyModule(library, {}, path);
  }
}

/** The ends of the function table and the heap, and a checksum of every linked address. */
function layoutOf(emscripten: Emscripten, instance: WebAssembly.Instance): string {
  const addresses = Object.values(emscripten.GOT).map((address): number => address.value);
  return [functionTable(instance).length, emscripten._sbrk(0), extendChecksum(0, addresses)].join();
}

function changedMemory(
  emscripten: Emscripten,
  linked: Bytes,
  linking: Pick<Header, "exportSlots" | "layout">,
): Snapshot {
  const references = emscripten.API.serializeHiwireState();
  const [memory, untouched] = [emscripten.HEAPU8, new Uint8Array(emscripten.HEAPU8.length)];
  untouched.set(linked);
  const [stackStart, stackEnd] = stackOf(emscripten);
  untouched.set(memory.subarray(stackStart, stackEnd), stackStart);
  const runs: Range[] = [];
  for (let start = 0; start < memory.length; start += BLOCK) {
    const block = memory.subarray(start, start + BLOCK);
    if (block.every((byte, index) => byte === untouched[start + index])) continue;
    const last = runs.at(-1);
    if (last?.[1] === start) last[1] += BLOCK;
    else runs.push([start, start + BLOCK]);
  }
  const inherited = inheritedChecksum(emscripten, linked.length, runs);
  const header: Header = { ...linking, references, memoryBytes: memory.length, runs, inherited };
  const body = new Blob(runs.map((run) => memory.subarray(...run)));
  return { header: JSON.stringify(header), body };
}

/** False if starting up has changed memory here that it left alone in the build. */
function restore(
  emscripten: Emscripten,
  linkedBytes: number,
  header: Header,
  body: Bytes,
): boolean {
  // Whether Python can call C through a fast trampoline depends on the browser.
  const trampolineOffset = emscripten.HEAP32[emscripten.__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4];
  const trampolineIndex = (emscripten.__PyRuntime + Number(trampolineOffset)) / 4;
  const trampoline = Number(emscripten.HEAP32[trampolineIndex]);

  if (inheritedChecksum(emscripten, linkedBytes, header.runs) !== header.inherited) return false;
  emscripten.growMemory(header.memoryBytes);
  const memory = emscripten.HEAPU8;
  memory.fill(0, linkedBytes, emscripten._sbrk(0));
  let offset = 0;
  for (const [start, end] of header.runs) {
    memory.set(body.subarray(offset, offset + end - start), start);
    offset += end - start;
  }
  emscripten.HEAP32[trampolineIndex] = trampoline;
  return true;
}

function stackOf(emscripten: Emscripten): Range {
  return [emscripten._emscripten_stack_get_end(), emscripten._emscripten_stack_get_base()];
}

/** Checking this memory is several times quicker than keeping a copy to put it back from. */
function inheritedChecksum(emscripten: Emscripten, linkedBytes: number, runs: Range[]): number {
  const skipped = [...runs, stackOf(emscripten)].sort(([first], [second]) => first - second);
  let [checksum, position] = [0, 0];
  for (const [start, end] of [...skipped, [linkedBytes, linkedBytes] as Range]) {
    const words = emscripten.HEAP32.subarray(position / 4, Math.min(start, linkedBytes) / 4);
    checksum = extendChecksum(checksum, words);
    position = Math.max(position, end);
  }
  return checksum;
}

function extendChecksum(checksum: number, values: ArrayLike<number>): number {
  let sum = checksum;
  for (let index = 0; index < values.length; index++) {
    sum = (Math.imul(sum, 31) + (values[index] as number)) | 0;
  }
  return sum;
}
