export * from "./element/index.js";
export { type ErrorCode, HandcueError } from "./recognizer/errors.js";
export { createRecognizer } from "./recognizer/recognizer.js";
export type * from "./recognizer/result.js";
export type * from "./recognizer/types.js";
