/** Starts Pyodide from files that the page has downloaded, and adds the rest on demand. */

import type { Lockfile, PyodideAPI } from "pyodide";
import { asHandcueError, HandcueError } from "../../shared/errors.js";
import { IS_WEBKIT } from "../../shared/is-webkit.js";
import type {
  Bytes,
  OnDemandUrls,
  PlainPython,
  PythonRuntime,
  Rule,
} from "../../shared/protocol.js";
import { blockingDownload } from "../blocking-download.js";
import { injectCompiledWasm } from "../inject-compiled-wasm.js";
import { notify } from "../notices.js";
import { loadLinked, loadSnapshot } from "./snapshot.js";

declare const PYODIDE_INFO: Lockfile["info"];

const STDLIB_ZIP = "/lib/python314.zip";
const SITE_PACKAGES = "/lib/python3.14/site-packages";

export class Interpreter {
  readonly pyodide: PyodideAPI;
  readonly #urls: OnDemandUrls;
  readonly #installed = new Set<string>();

  static async fromSnapshot(
    runtime: PythonRuntime,
    snapshot: Promise<Bytes>,
  ): Promise<Interpreter> {
    injectCompiledWasm(runtime.interpreter);
    const pyodide = await loadSnapshot(
      configFor(runtime),
      runtime.libraries,
      runtime.snapshotHeader,
      snapshot,
    );
    return new Interpreter(pyodide, runtime.urls);
  }

  /** Slower, because Python then imports numpy and the core itself. */
  static async plain(runtime: PythonRuntime, files: PlainPython): Promise<Interpreter> {
    injectCompiledWasm(runtime.interpreter, { file: files.stdlib });
    const pyodide = await loadLinked(configFor(runtime), runtime.libraries);
    pyodide.unpackArchive(files.packages, "zip", { extractDir: SITE_PACKAGES });
    return new Interpreter(pyodide, runtime.urls);
  }

  private constructor(pyodide: PyodideAPI, urls: OnDemandUrls) {
    this.pyodide = pyodide;
    this.#urls = urls;
  }

  /** From now on, a failed import downloads what was cut. Start-up's failed imports must not. */
  restoreOnDemand(): void {
    const restore = (part: "stdlib" | "numpy") => {
      const archive = blockingDownload(this.#urls[part]);
      if (part === "stdlib") this.pyodide.FS.writeFile(STDLIB_ZIP, archive);
      else this.pyodide.unpackArchive(archive, "zip", { extractDir: SITE_PACKAGES });
    };
    const onImport = () => notify({ type: "importing" });
    this.pyodide.pyimport("handcue.site.pyodide.on_demand").install(restore, onImport);
  }

  /** Without its dependencies, which would come from another site. */
  async installWheel({ name, content }: Rule): Promise<void> {
    if (this.#installed.has(name)) return;
    const { pyodide } = this;
    notify({ type: "installing", active: true });
    try {
      if (!this.#installed.has("micropip")) {
        pyodide.unpackArchive(blockingDownload(this.#urls.micropip), "zip", {
          extractDir: SITE_PACKAGES,
        });
        this.#installed.add("micropip");
      }
      pyodide.FS.writeFile(`/tmp/${name}`, content);
      await pyodide.pyimport("micropip").install.callKwargs(`emfs:/tmp/${name}`, { deps: false });
      this.#installed.add(name);
    } catch (error) {
      const cause = asHandcueError(error).message.trim().split("\n").at(-1);
      throw new HandcueError("rule", `Could not install ${name}: ${cause}`);
    } finally {
      notify({ type: "installing", active: false });
    }
  }
}

function configFor({ urls }: PythonRuntime) {
  return {
    indexURL: new URL(".", urls.stdlib).href,
    lockFileContents: { info: PYODIDE_INFO, packages: {} },
    // The trampoline through which Python calls C uses it, and crashes iOS from 18.3.1 on.
    avoidWasmGc: IS_WEBKIT,
  };
}
