/** The <hand-cue> element, with a button that records the leading hand for a few seconds. */

const COUNTDOWN_S = 2;
const TAKE_MS = 4000;
const SAMPLE_EVERY_MS = 100; // neighbouring frames add nothing

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

class Studio {
  camera = document.createElement("hand-cue");
  button = Object.assign(document.createElement("button"), { textContent: "Record" });
  status = Object.assign(document.createElement("span"), { role: "status" });
  isRecording = false;

  constructor(parent) {
    this.camera.extras = { sample: true };
    this.button.onclick = () => this.record();
    for (const type of ["handcue-hands", "handcue-error"]) {
      this.camera.addEventListener(type, () => this.refresh());
    }
    parent.append(this.camera, this.button, this.status);
  }

  update({ pack, label }, send) {
    Object.assign(this, { label, send });
    if (pack !== this.pack) {
      this.pack = pack;
      const bytes = Uint8Array.from(atob(pack), (character) => character.charCodeAt(0));
      this.camera.setAttribute("gestures", URL.createObjectURL(new Blob([bytes])));
    }
    this.refresh();
  }

  refresh() {
    this.button.disabled = this.isRecording || !this.label || !this.camera.recognizer;
  }

  async record() {
    const take = { label: this.label, samples: [] };
    this.isRecording = true;
    this.refresh();
    for (let left = COUNTDOWN_S; left > 0; left--) {
      this.status.textContent = `Get ready: ${left}`;
      await pause(1000);
    }
    this.status.textContent = `Recording ${take.label}`;
    let lastMs = -Infinity;
    const collect = ({ detail }) => {
      const sample = detail.hands[0]?.sample;
      if (!sample || detail.dropped || performance.now() - lastMs < SAMPLE_EVERY_MS) return;
      lastMs = performance.now();
      take.samples.push(sample);
    };
    this.camera.addEventListener("handcue-hands", collect);
    await pause(TAKE_MS);
    this.camera.removeEventListener("handcue-hands", collect);
    this.status.textContent = `Recorded ${take.samples.length} samples.`;
    this.isRecording = false;
    this.refresh();
    this.send("take", take);
  }
}

await import(new URL("/handcue/handcue.js", location.origin).href);

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.studio ??= new Studio(parentElement);
  parentElement.studio.update(data, setTriggerValue);
}
