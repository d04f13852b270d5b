import { UsageError } from "../../core/errors.js";
import type { SettingFault } from "../../core/rulebook.js";

/** A settings or rule file that cannot be used. A review stops at it; lint lists it and goes on. */
export class SettingError extends UsageError {
  readonly fault: SettingFault;

  constructor({ file, line, message }: SettingFault, remedy: string) {
    super(`${file}:${line}: ${message}`, remedy);
    this.fault = { file, line, message: `${message}. ${remedy}` };
  }
}
