// What detection asks of each toolchain.

export interface Commands {
  check?: string[];
  testFile?: string;
}

/** What a toolchain may ask about a repository. Paths start at its root. */
export interface Survey {
  paths: readonly string[];
  has(this: void, path: string): boolean;
  /** Empty for a file that is missing. */
  read(this: void, path: string): Promise<string>;
}

export interface Toolchain {
  /** Its source files. The toolchain that has the most is the project's main one. */
  sources: RegExp;
  /** Gives only what it is sure of. */
  detect(survey: Survey): Commands | Promise<Commands>;
}
