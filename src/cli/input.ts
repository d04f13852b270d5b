// Reads a file or stdin that the user named on the command line.
import { createReadStream } from "node:fs";
import { decode } from "../support/encoding.js";
import { messageOf, UsageError } from "../support/errors.js";
import { LIMITS, megabytes } from "../core/limits.js";
import { type FolderFlag, pathFrom } from "./invocation.js";
import { tell } from "./output.js";

/** Reads a file, or stdin for `-`, and stops as soon as it is over the limit. */
export async function readInput(file: string, flags: FolderFlag, limit: number): Promise<Buffer> {
  const stream = file === "-" ? process.stdin : createReadStream(pathFrom(flags, file));
  if (file === "-" && process.stdin.isTTY) tell("Reading from the terminal. End with Ctrl-D.");
  const name = file === "-" ? "The input" : file;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (error) {
    throw new UsageError(
      `${name} cannot be read: ${messageOf(error)}`,
      "Give the path of a file, or - for stdin.",
    );
  }
  if (size > limit) {
    throw new UsageError(
      `${name} is over the limit of ${megabytes(limit)}.`,
      "Give a smaller one.",
    );
  }
  return Buffer.concat(chunks);
}

export async function readText(file: string, flags: FolderFlag): Promise<string> {
  const text = decode(await readInput(file, flags, LIMITS.answerBytes))?.text;
  if (text === undefined) throw new UsageError(`${file} is not text.`, "Give a text file.");
  return text;
}
