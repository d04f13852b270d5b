// The file that marks a run as a copy of the review that is published on a pull request.
import type { Finding } from "../../core/finding.js";
import { runFile } from "../../store/run-files.js";

/** It exists only in a run that was taken from a pull request, and has each handle's finding. */
export const publishedFile = runFile<{
  url: string;
  handles: Record<string, Pick<Finding, "fingerprint" | "slug">>;
}>("published");
