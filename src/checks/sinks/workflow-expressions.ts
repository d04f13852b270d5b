// SEC-19: finds CI workflows that run untrusted text, or check out untrusted code with secrets.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { removedAnywhere } from "../content/changed-text.js";
import { isWorkflowPath } from "../content/lexer.js";

/** An expression for text that anyone can write: a title, a body, a branch's or author's name. */
const UNTRUSTED =
  /\$\{\{[^}]{0,200}\bgithub\.(?:head_ref|event\.[\w.*[\]]{0,80}\b(?:title|body|message|head\.(?:ref|label)|head_branch|page_name|(?:author|committer)\.(?:name|email)))\b/;
/** These functions return only a boolean, so untrusted text is safe as their argument. */
const TEXT_TEST = /\b(?:startsWith|endsWith|contains)\([^()]{0,200}\)/g;
const SCRIPT_KEY = /^(?<indent>[\s-]*)(?:run|script):/;
const CHECKS_OUT_HEAD = /^\s*ref:.{0,200}\bgithub\.(?:head_ref|event\.pull_request\.head\.)/;
const PRIVILEGED_TRIGGER = /^[^#\n]{0,80}\bpull_request_target\b/m;

export const workflowExpressions: Check<AnalysisInput> = {
  id: "SEC-19",
  title: "Untrusted input in CI workflows",
  owner: "security",
  category: "security",
  run({ reviewed }) {
    const hasMoved = removedAnywhere(reviewed);
    return reviewed
      .filter(({ path }) => isWorkflowPath(path))
      .flatMap((workflow) => exposuresIn(workflow, hasMoved));
  },
};

function exposuresIn(workflow: ChangedSource, hasMoved: (text: string) => boolean): Hit[] {
  const { path: file, after = "" } = workflow;
  const inScript = scriptLines(after);
  const isPrivileged = PRIVILEGED_TRIGGER.test(after);
  return addedLines(workflow).flatMap(({ line, text }): Hit[] => {
    if (inScript[line - 1] && UNTRUSTED.test(text.replace(TEXT_TEST, "")) && !hasMoved(text)) {
      const summary = "Text that anyone can write is expanded into a script before it runs";
      return [{ kind: "lead", file, line, summary }];
    }
    if (isPrivileged && CHECKS_OUT_HEAD.test(text)) {
      const summary = "A workflow that holds secrets checks out a pull request's own code";
      return [{ kind: "lead", file, line, summary }];
    }
    return [];
  });
}

/** For each line, whether it is part of the value of a `run` or `script` key. */
function scriptLines(workflow: string): boolean[] {
  let keyColumn = Infinity;
  return splitLines(workflow).map((text) => {
    const column = text.search(/\S/);
    if (column === -1 || column > keyColumn) return true;
    keyColumn = SCRIPT_KEY.exec(text)?.groups?.indent?.length ?? Infinity;
    return keyColumn !== Infinity;
  });
}
