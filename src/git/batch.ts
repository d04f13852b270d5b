export interface BatchRecord {
  /** Absent where the name that was asked for is missing or ambiguous. */
  object?: { id: string; body: Buffer };
}

const FOUND = /^([0-9a-f]+) (?:blob|commit|tree|tag) (\d+)$/;

/** Reads the output of `cat-file --batch`: a record for each name, up to where it was cut off. */
export function parseBatch(output: Buffer): BatchRecord[] {
  const records: BatchRecord[] = [];
  let offset = 0;
  for (;;) {
    const headerEnd = output.indexOf("\n", offset);
    if (headerEnd === -1) return records;
    const [, id, size] = FOUND.exec(output.toString("utf8", offset, headerEnd)) ?? [];
    offset = headerEnd + 1;
    if (id === undefined) {
      records.push({});
      continue;
    }
    const bodyEnd = offset + Number(size);
    if (bodyEnd > output.length) return records;
    records.push({ object: { id, body: output.subarray(offset, bodyEnd) } });
    offset = bodyEnd + 1;
  }
}

/** The input of a command that takes a name a line. */
export function asLines(names: readonly string[]): string {
  return names.map((name) => `${name}\n`).join("");
}
