/** The worker that runs the Python core, and passes its crop requests to the network workers. */

import { type ErrorCode, HandcueError } from "../../shared/errors.js";
import type {
  Bytes,
  CropRequest,
  LargeNetworkUse,
  Picture,
  PythonRuntime,
  PythonWorker,
  Rule,
} from "../../shared/protocol.js";
import type { HandEvent, Result } from "../../shared/result.js";
import { answerCalls } from "../../shared/rpc.js";
import type { Extras, TeachResult } from "../../shared/types.js";
import { announceLife, notify } from "../notices.js";
import { Dispatcher } from "./dispatcher.js";
import { Interpreter } from "./interpreter.js";

/** `handcue.core.bridge.Bridge` */
interface Bridge {
  configure(
    options: string,
    checksOnly: boolean,
    pack: Bytes,
    rules: Rule[],
    recording: string,
  ): string;
  export(): { toJs(): Bytes; destroy(): void };
  begin(w: number, h: number, ms: number | undefined, explain: boolean, sample: boolean): string;
  resume(outputs: Float32Array): string;
  deliver(output: Float32Array): void;
  stop(): string;
  use_large_network(use: LargeNetworkUse): void;
}

type Refusal = { type: "error"; code: ErrorCode; message: string; line: number | null };
type Configured = { type: "configured"; gestures: string[]; collisions: TeachResult["collisions"] };
type Stopped = { type: "stopped"; events: HandEvent[] };
type Step =
  | { type: "infer"; requests: CropRequest[] }
  | { type: "wait" }
  | { type: "result"; result: Result; search: CropRequest | null; warning?: string };

let interpreter: Interpreter;
let bridge: Bridge;
let onSnapshot: ((body: Bytes) => void) | undefined;
const dispatcher = new Dispatcher();
let onLargeNetworkSettled = () => {};
/** The detector's answer to the latest search. The core decides when to search and when to wait. */
let answer: { arrival: Promise<void>; output?: Float32Array } | undefined;

function accepted<Reply extends Configured | Stopped | Step>(text: string): Reply {
  const reply: Reply | Refusal = JSON.parse(text);
  if (reply.type !== "error") return reply;
  throw new HandcueError(reply.code, reply.message, reply.line ?? undefined);
}

function largeNetworkSettled(): Promise<void> {
  return new Promise((resolve) => {
    onLargeNetworkSettled = resolve;
    notify({ type: "needsLargeNetwork" });
  });
}

/** Closes the picture, unless a search goes on with it. */
async function look(picture: Picture, timestampMs: number | null, extras: Extras): Promise<Result> {
  const begin = () => {
    if (answer?.output) {
      bridge.deliver(answer.output);
      answer = undefined;
    }
    const flags = [Boolean(extras.explain), Boolean(extras.sample)] as const;
    return accepted<Step>(
      bridge.begin(picture.width, picture.height, timestampMs ?? undefined, ...flags),
    );
  };
  let search: CropRequest | null = null;
  try {
    let step = begin();
    while (step.type !== "result") {
      if (step.type === "infer" && !dispatcher.canRun(step.requests)) {
        await largeNetworkSettled();
        step = begin();
      } else if (step.type === "infer") {
        step = accepted<Step>(bridge.resume(await dispatcher.run(picture, step.requests)));
      } else {
        if (!answer) throw new Error("The core waits for a search that was never started.");
        await answer.arrival;
        step = begin();
      }
    }
    search = step.search;
    if (step.warning) console.warn(`handcue: ${step.warning}`);
    return step.result;
  } finally {
    if (search) startSearch(picture, search);
    else picture.frame.close();
    if (timestampMs === null) dispatcher.forgetPicture();
  }
}

function startSearch(picture: Picture, request: CropRequest): void {
  const expected: NonNullable<typeof answer> = {
    // After the result has left, or the woken detector could take its core.
    arrival: new Promise((resolve) => setTimeout(resolve))
      .then(async () => {
        expected.output = await dispatcher.search(picture, request);
      })
      .finally(() => picture.frame.close()),
  };
  expected.arrival.catch((error) => notify({ type: "lost", message: error.message }));
  answer = expected;
}

function snapshotArrival(): Promise<Bytes> {
  return new Promise((resolve) => {
    onSnapshot = resolve;
  });
}

function startCore(started: Interpreter, { foreground }: PythonRuntime): void {
  interpreter = started;
  const proxy = interpreter.pyodide.pyimport("handcue.core.bridge").Bridge(foreground);
  // Each lookup on a proxy makes a new one, so the methods are looked up once.
  const methods = [
    "configure",
    "export",
    "begin",
    "resume",
    "deliver",
    "stop",
    "use_large_network",
  ];
  bridge = Object.fromEntries(methods.map((name) => [name, proxy[name].copy()])) as never;
  interpreter.restoreOnDemand();
}

answerCalls<PythonWorker>(self, {
  async startFromSnapshot(runtime) {
    try {
      startCore(await Interpreter.fromSnapshot(runtime, snapshotArrival()), runtime);
      return true;
    } catch (error) {
      console.warn("handcue starts Python without its snapshot, which is slower.", error);
      return false;
    }
  },
  receiveSnapshot(body) {
    onSnapshot?.(body);
  },
  async startPlain(runtime, files) {
    startCore(await Interpreter.plain(runtime, files), runtime);
  },
  connect: (...args) => dispatcher.connect(...args),
  assign: (...args) => dispatcher.assign(...args),
  useLargeNetwork(use) {
    bridge.use_large_network(use);
    onLargeNetworkSettled();
  },
  async configure({ options, checksOnly, pack, rules, recording }) {
    for (const rule of rules) if (rule.name.endsWith(".whl")) await interpreter.installWheel(rule);
    const reply = bridge.configure(
      JSON.stringify(options),
      checksOnly,
      pack,
      rules,
      recording ?? "",
    );
    const { gestures, collisions } = accepted<Configured>(reply);
    if (!recording) return { gestures, lesson: null };
    const exported = bridge.export();
    const lesson = { pack: exported.toJs(), collisions };
    exported.destroy();
    return { gestures, lesson };
  },
  process: look,
  async reset() {
    // Afterwards no worker holds a frame, so the workers can be ended without leaving one open.
    await answer?.arrival.catch(() => {});
    return accepted<Stopped>(bridge.stop()).events;
  },
  ping() {},
});
announceLife();
