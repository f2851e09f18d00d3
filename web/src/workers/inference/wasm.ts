import * as ort from "onnxruntime-web/wasm";
import { serveNetworks } from "./network.js";
import { pixelDevice } from "./pixel-device.js";

serveNetworks(ort, pixelDevice(ort, "wasm"));
