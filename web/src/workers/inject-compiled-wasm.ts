import type { Bytes } from "../shared/protocol.js";

interface Injection {
  file?: Bytes;
  onInstance?(instance: WebAssembly.Instance, imports: WebAssembly.Imports): void;
}

/**
 * The page downloads and compiles each runtime once, but Pyodide and onnxruntime can only fetch
 * their own. Until the module is instantiated, each of their requests is answered with `file`.
 */
export function injectCompiledWasm(
  module: WebAssembly.Module,
  { file, onInstance }: Injection = {},
): void {
  const [realFetch, realInstantiate] = [self.fetch, WebAssembly.instantiateStreaming];
  self.fetch = async () => new Response(file);
  WebAssembly.instantiateStreaming = async (_, imports = {}) => {
    [self.fetch, WebAssembly.instantiateStreaming] = [realFetch, realInstantiate];
    try {
      const instance = await WebAssembly.instantiate(module, imports);
      onInstance?.(instance, imports);
      return { module, instance };
    } catch (error) {
      // Pyodide would only log this, as when memory is short, and then never finish starting.
      reportError(error);
      throw error;
    }
  };
}
