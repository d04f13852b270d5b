// A temporary folder that is made to match a layout, by writing only what differs.
import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { forEachRawBlob } from "../git/blobs.js";
import type { Objects } from "../git/objects.js";
import { MODES } from "../git/parse.js";
import { codeOf } from "../support/errors.js";
import { groupBy } from "../support/lists.js";
import { removeWhenWeDie } from "../support/process.js";
import { foldersOf, type Layout, type LayoutEntry } from "./layout.js";

/** The folders that a command may write to. Only `build` is kept from one command to the next. */
export type ScratchFolders = Record<"copy" | "home" | "temporary" | "build", string>;

const FOLDER_MODE = 0o700;
const PERMISSION_BITS = 0o777;

export class ScratchCopy {
  readonly folders: ScratchFolders;
  readonly remove: () => Promise<void>;
  /** What was written at each path, and the state of the file just after that. */
  readonly #written = new Map<string, { entry: LayoutEntry; stamp: string }>();

  constructor() {
    const parent = realpathSync(mkdtempSync(join(tmpdir(), "inquest-sandbox-")));
    this.remove = removeWhenWeDie(parent);
    this.folders = {
      copy: join(parent, "copy"),
      home: join(parent, "home"),
      temporary: join(parent, "tmp"),
      build: join(parent, "build"),
    };
    for (const folder of Object.values(this.folders)) mkdirSync(folder, FOLDER_MODE);
  }

  /** Makes the copy hold exactly `layout`, whatever an earlier command did to it. */
  async update(objects: Objects, layout: Layout): Promise<void> {
    const { copy, home, temporary } = this.folders;
    for (const folder of [home, temporary]) {
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder, FOLDER_MODE);
    }
    if (!lstatSync(copy).isDirectory()) throw new Error(`${copy} is no longer a folder`);
    const folders = foldersOf(layout.keys());
    const kept = this.#removeDifferences(layout, folders);
    // Every parent is a real folder before any link is made, so no write can follow a link out.
    for (const folder of folders) {
      if (!kept.has(folder)) unlessNameIsTaken(join(copy, folder), makeFolder);
    }
    const missing = [...layout].filter(([path]) => !kept.has(path) && !folders.has(path));
    const byBlob = groupBy(missing, ([, entry]) => (entry.kind === "blob" ? entry.id : ""));
    for (const [path, entry] of byBlob.get("") ?? []) this.#write(path, entry);
    byBlob.delete("");
    await forEachRawBlob(objects, [...byBlob.keys()], (id, body) => {
      for (const [path, entry] of byBlob.get(id) ?? []) this.#write(path, entry, body);
    });
  }

  /** Returns the paths that are already as they should be. */
  #removeDifferences(layout: Layout, folders: Set<string>): Set<string> {
    const kept = new Set<string>();
    const visit = (prefix: string): void => {
      for (const name of readdirSync(`${this.folders.copy}/${prefix}`)) {
        const path = prefix + name;
        const absolute = `${this.folders.copy}/${path}`;
        const stats = lstatSync(absolute);
        const isFolder = folders.has(path);
        if (isFolder ? !stats.isDirectory() : !this.#isCurrent(path, layout.get(path), stats)) {
          rmSync(absolute, { recursive: true });
          continue;
        }
        kept.add(path);
        if (!isFolder) continue;
        if ((stats.mode & PERMISSION_BITS) !== FOLDER_MODE) chmodSync(absolute, FOLDER_MODE);
        visit(`${path}/`);
      }
    };
    visit("");
    return kept;
  }

  #isCurrent(path: string, entry: LayoutEntry | undefined, stats: Stats): boolean {
    const written = this.#written.get(path);
    return written?.stamp === stampOf(stats) && isDeepStrictEqual(written.entry, entry);
  }

  #write(path: string, entry: LayoutEntry, blob: Buffer = Buffer.alloc(0)): void {
    unlessNameIsTaken(`${this.folders.copy}/${path}`, (absolute) => {
      writeEntry(absolute, entry, blob);
      this.#written.set(path, { entry, stamp: stampOf(lstatSync(absolute)) });
    });
  }
}

function writeEntry(path: string, entry: LayoutEntry, blob: Buffer): void {
  const writeFile = (content: string | Uint8Array, executable: boolean): void =>
    writeFileSync(path, content, { flag: "wx", mode: executable ? 0o755 : 0o644 });
  if (entry.kind === "link") symlinkSync(entry.target, path);
  else if (entry.kind === "copy") copyFileSync(entry.source, path, constants.COPYFILE_EXCL);
  else if (entry.kind === "file") writeFile(entry.content, entry.executable);
  else if (entry.mode === MODES.symlink) symlinkSync(blob, path);
  else writeFile(blob, entry.mode === MODES.executable);
}

/** Two folders whose names differ only in case may share one, but a link may not stand for it. */
function makeFolder(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
  mkdirSync(path, FOLDER_MODE);
}

/** Where the file system ignores case, the first of two names that differ only in case wins. */
function unlessNameIsTaken(path: string, create: (path: string) => void): void {
  try {
    create(path);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

/** A command can set a file's modification time, but not the time of its last change. */
function stampOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino} ${size} ${ctimeMs}`;
}
