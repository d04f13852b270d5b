/** A fault in what the user asked for or configured. The command prints it and exits 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  /** What the user can do about it, as a sentence. */
  readonly remedy: string;

  constructor(message: string, remedy: string) {
    super(message);
    this.remedy = remedy;
  }
}

/** A git command that had no reason to fail did. */
export class GitError extends Error {
  override readonly name = "GitError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const hasCode = error instanceof Error && "code" in error;
  return hasCode && typeof error.code === "string" ? error.code : undefined;
}

/** As Node and git word it. A quota or a limit on file size is a full disk to its user. */
export function saysDiskIsFull(message: string): boolean {
  return /no space left on device|disk quota exceeded|file too large|out of diskspace/i.test(
    message,
  );
}
