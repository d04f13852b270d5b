/** Which changed files are read, fixed before any model sees the change. */
export interface FileSet {
  reviewed: string[];
  /** `pattern` is the glob, the attribute or the kind that excluded it. */
  excluded: { path: string; reason: string; pattern: string }[];
  /** Source that a person wrote but that is too large to read. */
  skipped: { path: string; reason: string }[];
  total: number;
  patternsSource: string;
  patternCount: number;
  /** Why the exclusion list could not be used, in which case no pattern applied. */
  broken?: string;
}
