// The page side of the browser benchmarks. Both contestants get the same calls.

const contestants = {
  async handcue(options) {
    const { createRecognizer } = await import("./handcue/handcue.js");
    const recognizer = await createRecognizer(options);
    return {
      recognizer,
      track: async (frame, timeMs) => (await recognizer.track(frame, timeMs)).hands.length,
      recognize: async (image) => (await recognizer.recognize(image)).hands.length,
    };
  },
  async peer({ maxHands, runningMode = "VIDEO" }) {
    const { FilesetResolver, GestureRecognizer } = await import("./peer/vision_bundle.mjs");
    const recognizer = await GestureRecognizer.createFromOptions(
      await FilesetResolver.forVisionTasks("./peer/wasm"),
      {
        baseOptions: { modelAssetPath: "./peer/model.task", delegate: "CPU" },
        runningMode,
        numHands: maxHands,
      },
    );
    return {
      track: (frame, timeMs) => recognizer.recognizeForVideo(frame, timeMs).landmarks.length,
      async recognize(photo) {
        const bitmap = await createImageBitmap(photo);
        const { landmarks } = recognizer.recognize(bitmap);
        bitmap.close();
        return landmarks.length;
      },
    };
  },
};

let contestant;
let frames = [];
let frameMs = 33;
let clockMs = 0;
let position = 0;

const fetchBlob = async (url) => (await fetch(url)).blob();

globalThis.harness = {
  /** With `asCamera`, the frames are 640 x 480 in a camera's own format, and not bitmaps. */
  async loadClip(name, count, intervalMs = 33, asCamera = false) {
    const load = async (_, index) => {
      if (!asCamera) return createImageBitmap(await fetchBlob(`${name}/${index}.jpg`));
      const planes = await (await fetchBlob(`${name}/${index}.i420`)).arrayBuffer();
      const layout = { format: "I420", codedWidth: 640, codedHeight: 480, timestamp: 0 };
      return new VideoFrame(planes, layout);
    };
    frames = await Promise.all(Array.from({ length: count }, load));
    frameMs = intervalMs;
  },

  async create(name, options) {
    contestant = await contestants[name](options);
  },

  /** Milliseconds from nothing to the first frame's result. */
  async start(name, options) {
    const startMs = performance.now();
    await this.create(name, options);
    await contestant.track(frames[0], clockMs);
    return performance.now() - startMs;
  },

  /** Plays the clip forwards and backwards, so that it never cuts. */
  async play(count, paced) {
    const [timesMs, hands] = [[], []];
    const startMs = performance.now();
    for (let played = 0; played < count; played++) {
      const waitMs = startMs + played * frameMs - performance.now();
      if (paced && waitMs > 0) await new Promise((resolve) => setTimeout(resolve, waitMs));
      const last = frames.length - 1;
      const frame = frames[last - Math.abs((position++ % (2 * last)) - last)];
      clockMs += frameMs;
      const handedMs = performance.now();
      hands.push(await contestant.track(frame, clockMs));
      timesMs.push(performance.now() - handedMs);
    }
    return { timesMs, hands };
  },

  /** Tracks a clip as a new stream, and gives every result. The file holds raw RGBA frames. */
  async trackClip(url, width, height, timestampsMs) {
    const pixels = await (await fetchBlob(url)).arrayBuffer();
    const size = 4 * width * height;
    const results = [];
    for (const [index, timestampMs] of timestampsMs.entries()) {
      const frame = new ImageData(new Uint8ClampedArray(pixels, index * size, size), width);
      results.push(await contestant.recognizer.track(frame, timestampMs));
    }
    results.at(-1).events.push(...(await contestant.recognizer.reset()));
    return JSON.stringify(results);
  },

  /** From a photo's bytes to its result, so decoding counts. */
  async recognize(url) {
    const photo = await fetchBlob(url);
    const startMs = performance.now();
    const hands = await contestant.recognize(photo);
    return { timeMs: performance.now() - startMs, hands };
  },

  /** Mounts an element, waits for a hand, and removes it. Gives the time to that hand. */
  async mountOnce() {
    await import("./handcue/handcue.js");
    const element = document.createElement("hand-cue");
    element.setAttribute("src", "handcue/sample.webm");
    element.setAttribute("autostart", "");
    const startMs = performance.now();
    await new Promise((resolve, reject) => {
      element.addEventListener("handcue-hands", ({ detail }) => detail.hands.length && resolve());
      element.addEventListener("handcue-error", ({ detail }) => reject(new Error(detail.message)));
      document.body.append(element);
    });
    const timeMs = performance.now() - startMs;
    element.remove();
    return timeMs;
  },
};
