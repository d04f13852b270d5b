// The error classes, and helpers for inspecting a caught error.
/** A mistake in the user's request or config. The command prints it and exits with 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  /** What the user can do about it, as a sentence. */
  readonly remedy: string;

  constructor(message: string, remedy: string) {
    super(message);
    this.remedy = remedy;
  }
}

/** A git command failed unexpectedly. */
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

/** Recognises Node's and git's messages for a full disk, a full quota or a file size limit. */
export function saysDiskIsFull(message: string): boolean {
  return /no space left on device|disk quota exceeded|file too large|out of diskspace/i.test(
    message,
  );
}
