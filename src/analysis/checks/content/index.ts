import type { Subject } from "../../subject.js";
import type { Check } from "../check.js";
import { brokenData } from "./broken-data.js";
import { conflictMarkers } from "./conflict-markers.js";
import { encodedBlobs } from "./encoded-blobs.js";
import { focusedTests } from "./focused-tests.js";
import { invisibleCharacters } from "./invisible-characters.js";
import { removedSafeguards } from "./removed-safeguards.js";
import { reviewerAddress } from "./reviewer-address.js";
import { secretFiles } from "./secret-files/check.js";
import { secrets } from "./secrets.js";
import { builtQueries } from "./sinks/built-queries.js";
import { deserialisation } from "./sinks/deserialisation.js";
import { disabledTls } from "./sinks/disabled-tls.js";
import { dynamicCode } from "./sinks/dynamic-code.js";
import { filePaths } from "./sinks/file-paths.js";
import { outboundUrls } from "./sinks/outbound-urls.js";
import { rawHtml } from "./sinks/raw-html.js";
import { shell } from "./sinks/shell.js";
import { weakCrypto } from "./sinks/weak-crypto.js";
import { workflowExpressions } from "./sinks/workflow-expressions.js";
import { weakenedTests } from "./weakened-tests.js";

/** The checks that need only the text of the change. */
export const contentChecks: Check<Subject>[] = [
  invisibleCharacters,
  reviewerAddress,
  encodedBlobs,
  secrets,
  secretFiles,
  shell,
  dynamicCode,
  deserialisation,
  builtQueries,
  rawHtml,
  filePaths,
  outboundUrls,
  weakCrypto,
  disabledTls,
  workflowExpressions,
  removedSafeguards,
  focusedTests,
  weakenedTests,
  conflictMarkers,
  brokenData,
];
