// What a model's read-only tools can see.
import type { Span, Tree, Trees } from "./change.js";

/** The masked trees, with what the tools need beyond them. All of its text is masked. */
export interface BrowsableCode extends Trees {
  outline(path: string, text: string): Promise<Span[]>;
  /** The numbered lines of a file's patch, which are none if the change leaves the file alone. */
  patch(path: string): Promise<string[]>;
  /** The source of a dependency as it is installed on this machine, by the name that imports it. */
  installed(name: string): Promise<Tree | undefined>;
}
