const MB = 1024 * 1024;

/** The stated limits. Each has a message that names it, and a row in docs/limits.md. */
export const LIMITS = {
  fileBytes: 5 * MB,
  changedFiles: 20_000,
  diffBytes: 200 * MB,
  configBytes: 1 * MB,
  answerBytes: 4 * MB,
  answerValues: 100_000,
} as const;

/** `setTimeout` fires at once when given more. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function megabytes(bytes: number): string {
  return `${Number((bytes / MB).toFixed(1))} MB`;
}
