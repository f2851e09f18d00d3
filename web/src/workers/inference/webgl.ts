import * as ort from "onnxruntime-web/webgl";
import { serveNetworks } from "./network.js";
import { pixelDevice } from "./pixel-device.js";

// A lost context raises no error: it answers with zeros.
const isLost = () => ort.env.webgl.context.isContextLost();

serveNetworks(ort, pixelDevice(ort, "webgl", isLost));
