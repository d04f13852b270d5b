// Reads git objects by name through `git cat-file`, with one process for many requests.
import type { Pipes } from "../support/process.js";
import { createMemo, gitFailure, type Objects, tryGit } from "./objects.js";
import { asLines } from "./parse.js";

export interface GitObject {
  id: string;
  /** Absent if the object is larger than the request allows. */
  body?: Buffer;
}

interface Request {
  name: string;
  maxBytes: number;
  resolve(object: GitObject | undefined): void;
  reject(error: unknown): void;
}

const CAT_FILE = ["cat-file", "--batch"];
/** Any other line says that the name is missing or ambiguous, and no body follows it. */
const OBJECT_HEADER = /^([0-9a-f]+) (?:blob|commit|tree|tag) (\d+)$/;

const cachedReader = createMemo<ObjectReader>();

/**
 * Gives a promise for each name, of `undefined` if git has no such object. They settle in order, so
 * a caller can use and drop each object before the next one is in memory.
 */
export function readObjects(
  objects: Objects,
  names: readonly string[],
  maxBytes = Infinity,
): Promise<GitObject | undefined>[] {
  return names.length > 0 ? readerOf(objects).read(names, maxBytes) : [];
}

/** Keeps git running between the reads of `work`, since a start costs more than most reads do. */
export async function withOpenReader<T>(objects: Objects, work: () => Promise<T>): Promise<T> {
  const release = readerOf(objects).hold();
  return work().finally(release);
}

function readerOf(objects: Objects): ObjectReader {
  return cachedReader(objects, "", () => new ObjectReader(objects));
}

class ObjectReader {
  readonly #objects: Objects;
  /** The requests that have no answer yet, in the order in which git answers them. */
  readonly #requests: Request[] = [];
  #holders = 0;
  #isRunning = false;
  /** Present while git takes more names. */
  #input?: Pipes["stdin"];

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  read(names: readonly string[], maxBytes: number): Promise<GitObject | undefined>[] {
    const results = names.map(
      (name) =>
        new Promise<GitObject | undefined>((resolve, reject) => {
          this.#requests.push({ name, maxBytes, resolve, reject });
        }),
    );
    if (this.#isRunning) this.#input?.write(asLines(names));
    else void this.#run();
    return results;
  }

  hold(): () => void {
    this.#holders += 1;
    return () => {
      this.#holders -= 1;
      this.#endIfUnused();
    };
  }

  /** Starts git again for as long as it ends with requests left. */
  async #run(): Promise<void> {
    this.#isRunning = true;
    try {
      while (this.#requests.length > 0) {
        let hasDied = false;
        const result = await tryGit(this.#objects, CAT_FILE, {
          talk: async (pipes) => {
            await this.#answer(pipes);
            hasDied = this.#input !== undefined;
            this.#input = undefined;
          },
        });
        // Git dies on some names, such as the upstream of a branch that has none.
        if (hasDied) this.#requests.shift()?.reject(gitFailure(CAT_FILE, result));
      }
    } catch (error) {
      for (const request of this.#requests.splice(0)) request.reject(error);
    }
    this.#input = undefined;
    this.#isRunning = false;
  }

  async #answer({ stdin, stdout }: Pipes): Promise<void> {
    this.#input = stdin;
    stdin.write(asLines(this.#requests.map(({ name }) => name)));
    let chunks: Buffer[] = [];
    let missingBytes = 0;
    for await (const chunk of stdout as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      missingBytes -= chunk.length;
      if (missingBytes > 0) continue;

      let output = Buffer.concat(chunks);
      for (let record = firstRecord(output); record; record = firstRecord(output)) {
        const { id, start, size, end } = record;
        if (id !== undefined && size > (this.#requests[0]?.maxBytes ?? 0)) {
          // Returning stops git, which is quicker than reading a body of any size.
          this.#requests.shift()?.resolve({ id });
          this.#input = undefined;
          return;
        }
        missingBytes = end - output.length;
        if (missingBytes > 0) break;
        const body = output.subarray(start, start + size);
        this.#requests.shift()?.resolve(id === undefined ? undefined : { id, body });
        output = output.subarray(end);
      }
      chunks = [output];
      this.#endIfUnused();
    }
  }

  #endIfUnused(): void {
    if (this.#holders > 0 || this.#requests.length > 0) return;
    this.#input?.end();
    this.#input = undefined;
  }
}

/** Locates the first record of git's output, as soon as its header is whole. */
function firstRecord(
  output: Buffer,
): { id?: string; start: number; size: number; end: number } | undefined {
  const start = output.indexOf("\n") + 1;
  if (start === 0) return undefined;
  const [, id, digits] = OBJECT_HEADER.exec(output.toString("utf8", 0, start - 1)) ?? [];
  if (id === undefined) return { start, size: 0, end: start };
  const size = Number(digits);
  return { id, start, size, end: start + size + "\n".length };
}
