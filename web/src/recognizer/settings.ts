/** Turns options into what the workers need. The Python core checks the values. */

import { type ErrorCode, HandcueError } from "../shared/errors.js";
import type { Bytes, Rule, Settings } from "../shared/protocol.js";
import type { Backend, Options, PackSource, Quality, RuleSource } from "../shared/types.js";
import { type Assets, manifest } from "./assets.js";
import { download, downloadError, readBytes } from "./download.js";

const BACKENDS = ["auto", "webgpu", "webgl", "wasm"];
/** The options that decide which gestures are named, and which may be. */
const NAMING_OPTIONS = ["only", "holdMs", "wakeGesture", "gestures", "classifier", "rules"];

export interface Configuration {
  options: Options;
  backend: Backend | "auto";
  quality: Quality;
  settings: Promise<Settings>;
}

/** Files are downloaded again only for the options that `changes` names. */
export function configuration(
  before: Configuration | undefined,
  changes: Options,
  assets: Assets,
  signal: AbortSignal,
): Configuration {
  const options = { ...before?.options, ...changes };
  const { backend, gestures, rules, ...coreOptions } = options;
  requireOneOf("backend", backend ?? "auto", BACKENDS);
  requireOneOf("quality", options.quality ?? "fast", Object.keys(manifest.networks));
  if (!Array.isArray(rules ?? [])) {
    throw new HandcueError("option", "Option rules must be a list of URLs or sources.");
  }
  if (!isPackSource(gestures ?? "everyday")) {
    throw new HandcueError("option", "Option gestures must be a pack's name, URL or bytes.");
  }
  const settle = async (): Promise<Settings> => {
    const kept = await before?.settings;
    const [pack, ownRules] = await Promise.all([
      kept && !("gestures" in changes) ? kept.pack : loadPack(gestures, assets, signal),
      kept && !("rules" in changes)
        ? kept.rules
        : Promise.all((rules ?? []).map((rule) => loadRule(rule, signal))),
    ]);
    return {
      options: { ...coreOptions, gestures: packName(gestures) },
      checksOnly: NAMING_OPTIONS.some((name) => name in changes),
      pack,
      rules: ownRules,
      recording: kept?.recording ?? null,
    };
  };
  const quality = options.quality ?? "fast";
  return { options, backend: backend ?? "auto", quality, settings: settle() };
}

/** Forgetting a taught gesture or a failed rule must succeed even if `only` names it. */
export function withSettings(before: Configuration, changes: Partial<Settings>): Configuration {
  const settings = before.settings.then((kept) => ({ ...kept, checksOnly: false, ...changes }));
  return { ...before, settings };
}

function requireOneOf(name: string, value: string, allowed: string[]): void {
  if (allowed.includes(value)) return;
  const choices = allowed.join(" or ");
  throw new HandcueError("option", `Option ${name} must be ${choices}, not '${value}'.`);
}

function isPackSource(source: unknown): boolean {
  const isBytes = source instanceof ArrayBuffer || ArrayBuffer.isView(source);
  return isAddress(source) || isBytes || source instanceof Blob;
}

function isAddress(source: unknown): source is string | URL {
  return typeof source === "string" || source instanceof URL;
}

function packName(source: PackSource | undefined): string {
  const given = source ?? "everyday";
  return isAddress(given) ? String(given) : "a pack's bytes";
}

async function loadPack(
  given: PackSource | undefined,
  assets: Assets,
  signal: AbortSignal,
): Promise<Bytes> {
  const source = given ?? "everyday";
  if (!isAddress(source))
    return new Uint8Array(await new Response(source as BodyInit).arrayBuffer());
  const builtIn = Object.hasOwn(manifest.packs, String(source)) && manifest.packs[String(source)];
  if (builtIn) return assets.download(builtIn);
  const names = Object.keys(manifest.packs).join(" and ");
  const hint = `Check the address of the gesture pack. The built-in ones are ${names}.`;
  return downloadOwnFile(source, "pack", hint, signal);
}

async function loadRule(rule: RuleSource, signal: AbortSignal): Promise<Rule> {
  if (typeof rule === "object" && "source" in rule) {
    return { name: "rules.py", content: new TextEncoder().encode(rule.source) };
  }
  const content = await downloadOwnFile(rule, "rule", "Check the address of the rules.", signal);
  const name = new URL(rule, "https://base.invalid/").pathname.split("/").pop() ?? "";
  return { name: decodeURIComponent(name), content };
}

/** A pack or a rule, from wherever the developer keeps it. */
async function downloadOwnFile(
  address: string | URL,
  code: ErrorCode,
  hint: string,
  signal: AbortSignal,
): Promise<Bytes> {
  try {
    return await download(address, { signal, read: readBytes });
  } catch (error) {
    signal.throwIfAborted();
    throw downloadError(address, error, code, hint);
  }
}
