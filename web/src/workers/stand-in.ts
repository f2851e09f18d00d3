/**
 * The page downloads and compiles each runtime once, but Pyodide and onnxruntime can only fetch
 * their own. Until the module is instantiated, their requests get `files`, by the URL's ending.
 */
export function standIn(module: WebAssembly.Module, files: Record<string, BodyInit> = {}): void {
  const [realFetch, realInstantiate] = [self.fetch, WebAssembly.instantiateStreaming];
  self.fetch = async (url) =>
    new Response(Object.entries(files).find(([ending]) => String(url).endsWith(ending))?.[1]);
  WebAssembly.instantiateStreaming = async (_, imports) => {
    [self.fetch, WebAssembly.instantiateStreaming] = [realFetch, realInstantiate];
    return { module, instance: await WebAssembly.instantiate(module, imports) };
  };
}
