/** The visitor's gestures in local storage: the taught ones, and a pack that was loaded. */

import { load, save } from "../../shared/storage.js";
import { EMPTY, parseRecording, type Recording, textOf } from "./recording.js";

const RECORDING_KEY = "handcue-recording";
const PACK_KEY = "handcue-pack";

export interface LoadedPack {
  fileName: string;
  gestures: string[];
  bytes: Uint8Array;
}

export interface OwnGestures {
  recording: Recording;
  pack: LoadedPack | null;
}

/** Whether a `storage` event is about these. A null key means that everything was cleared. */
export function isGestureKey(key: string | null): boolean {
  return key === null || key === RECORDING_KEY || key === PACK_KEY;
}

function parsePack(text: string): LoadedPack {
  const { fileName, gestures, base64 } = JSON.parse(text);
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return { fileName: String(fileName), gestures: gestures.map(String), bytes };
}

function packText({ fileName, gestures, bytes }: LoadedPack): string {
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return JSON.stringify({ fileName, gestures, base64 });
}

/** An entry that cannot be read is copied to another key, which `onSetAside` is given. */
export function loadGestures(onSetAside: (key: string) => void): OwnGestures {
  function read<Value>(key: string, parse: (text: string) => Value): Value | null {
    const text = load(key);
    try {
      return text === null ? null : parse(text);
    } catch {
      save(`${key}-unreadable`, text);
      onSetAside(`${key}-unreadable`);
      return null;
    }
  }
  return {
    recording: read(RECORDING_KEY, parseRecording) ?? EMPTY,
    pack: read(PACK_KEY, parsePack),
  };
}

/** Whether both were kept. */
export function saveGestures({ recording, pack }: OwnGestures): boolean {
  const kept = [save(RECORDING_KEY, textOf(recording)), save(PACK_KEY, pack && packText(pack))];
  return kept.every(Boolean);
}
