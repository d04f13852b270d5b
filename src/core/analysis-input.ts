// The input that the checks and the change map are computed from.
import type { Change, ChangedSource, InterimFile, SecretFile, Trees } from "./change.js";
import type { Environment } from "../support/program-path.js";

/** The text here is not masked. Secrets are masked afterwards, in whatever is derived from it. */
export interface AnalysisInput {
  change: Change;
  /** Every changed file, excluded ones included. */
  sources: ChangedSource[];
  /** The files that a person wrote, which are the ones to review. */
  reviewed: ChangedSource[];
  trees: Trees;
  /** The content that `sources` and `trees` withhold. Only SEC-02 may read it. */
  readSecretFiles(): Promise<SecretFile[]>;
  /** What the commits wrote and later replaced, secret files included. Only SEC-01 may read it. */
  readInterimFiles(): AsyncIterable<InterimFile>;
  /** Other text that a model will see: commit messages, the spec and rule files. */
  texts: { name: string; text: string }[];
  /** Whether package names may be sent to the advisory service. */
  advisories: boolean;
  env: Environment;
  signal?: AbortSignal;
}
