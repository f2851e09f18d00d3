import type { Recognizer, RecognizerOptions } from "./types.js";

export declare function createRecognizer(options?: RecognizerOptions): Promise<Recognizer>;
