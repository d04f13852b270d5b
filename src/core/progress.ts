// Sends warnings and step messages to whoever is watching a call's progress.
import type { Invocation } from "./options.js";

type ProgressListener = Pick<Invocation, "onProgress">;

export function emitWarning({ onProgress }: ProgressListener, message: string): void {
  onProgress?.({ type: "warning", message });
}

export function emitStep({ onProgress }: ProgressListener, message: string): void {
  onProgress?.({ type: "step", message });
}
