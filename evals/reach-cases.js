// Finds commits that changed a declaration together with a file that uses it. It reads only text,
// with its own patterns, so that it shares no blind spot with the checks that it measures.

import { dirname } from "node:path/posix";

const LANGUAGES = [
  {
    name: "TypeScript",
    files: /\.tsx?$/,
    declaration:
      /^export (?:async |abstract )?(?:function|const|class|interface|type|enum) (\w+)|^ {2}(?:public |static |async )+(\w+)\(/,
  },
  {
    name: "JavaScript",
    files: /\.m?jsx?$/,
    declaration: /^export (?:async )?(?:function|const|class) (\w+)/,
  },
  {
    name: "Python",
    files: /\.py$/,
    declaration: /^(?: {4})?(?:async )?def ([a-z]\w+)|^class (\w+)/,
  },
  { name: "Go", files: /\.go$/, declaration: /^func (?:\([^)]*\) )?(\w+)|^type (\w+)/ },
  {
    name: "Java",
    files: /\.java$/,
    declaration: /^\s*public (?:static |final |abstract )*(?:class (\w+)|[\w<>[\]?, .]+ (\w+)\()/,
  },
];
const SOURCES = ["ts", "tsx", "js", "jsx", "mjs", "py", "go", "java"].map((end) => `*.${end}`);
const COMMITS_AT_ONCE = 25;
const MAX_FILES = 40;
const TEST = /(?:^|\/)tests?\/|[._]test\.|(?:^|\/)test_/;
const COMMENT = /^\s*(?:\/\/|\/?\*|#)/;
/** A parameter that a caller may leave out: it has a default, a question mark or a spread. */
const OPTIONAL = /=(?!>)|^\w+\?|^\*|\.\.\./;

/** At most one case for each of the commits, in their order. */
export function* casesIn(git, commits) {
  const show = ["show", "-U0", "--format=commit %H", "--no-renames", "--no-ext-diff"];
  for (let at = 0; at < commits.length; at += COMMITS_AT_ONCE) {
    const batch = git(...show, ...commits.slice(at, at + COMMITS_AT_ONCE), "--", ...SOURCES);
    for (const patch of batch.split(/^commit /m).slice(1)) {
      const found = caseIn(git, patch.slice(0, patch.indexOf("\n")), changedFiles(patch));
      if (found) yield found;
    }
  }
}

/** The first declaration in a commit that broke a user which the same commit repaired. */
function caseIn(git, commit, files) {
  if (files.length < 2 || files.length > MAX_FILES) return undefined;

  for (const file of files) {
    const language = LANGUAGES.find((each) => each.files.test(file.path));
    const names = file.removed.map((line) => nameOn(line, language)).filter(Boolean);
    for (const name of new Set(names)) {
      const found = caseOf({ git, commit, files, file, language, name });
      if (found) return found;
    }
  }
  return undefined;
}

function caseOf({ git, commit, files, file, language, name }) {
  const declaredIn = (revision, { path }) =>
    declarationsOf(git("show", `${revision}:${path}`), name, language);
  // What a test declares, such as a mock's method, is not what the product uses.
  const mayUse = (other) => other !== file && (TEST.test(other.path) || !TEST.test(file.path));
  const user = files.find((other) => mayUse(other) && isUser(other, name, language));
  if (!user || declaredIn(`${commit}^`, user).length > 0) return undefined;

  const after = file.isDeleted ? [] : declaredIn(commit, file);
  const kind = breakOf(declaredIn(`${commit}^`, file), after);
  const isBroken =
    kind === "signature"
      ? user.removed.some((line) => line.includes(`${name}(`))
      : kind === "removed" && !hasMovedHarmlessly({ files, user, language, name });
  if (!isBroken) return undefined;
  return { commit, language: language.name, kind, name, file: file.path, user: user.path };
}

/** Within a Go package or a family of classes, a declaration can move and break nobody. */
function hasMovedHarmlessly({ files, user, language, name }) {
  const homes = files.filter(({ added }) => added.some((line) => nameOn(line, language) === name));
  if (homes.length === 0 || language.name.endsWith("Script")) return false;
  const isBeside = homes.some(({ path }) => dirname(path) === dirname(user.path));
  return (language.name === "Go" && isBeside) || user.added.some((line) => hasWord(line, name));
}

function changedFiles(patch) {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .map((section) => {
      const lines = section.split("\n");
      const marked = (mark) =>
        lines
          .filter((line) => line[0] === mark && !line.startsWith(mark.repeat(3)))
          .map((line) => line.slice(1));
      return {
        path: lines[0].slice(lines[0].lastIndexOf(" b/") + 3),
        isDeleted: lines[1].startsWith("deleted"),
        removed: marked("-"),
        added: marked("+"),
      };
    });
}

function nameOn(line, language) {
  return language?.declaration.exec(line)?.slice(1).find(Boolean);
}

function hasWord(line, name) {
  return new RegExp(`\\b${name}\\b`).test(line);
}

/** It is in the same language, it outlives the commit, and a line of code with the name changed. */
function isUser(file, name, language) {
  const kept = new Set(file.added.map((line) => line.trim()));
  const hasChangedUse = (line) =>
    !COMMENT.test(line) &&
    !kept.has(line.trim()) &&
    hasWord(line.replace(/"[^"]*"|'[^']*'/g, ""), name);
  return language.files.test(file.path) && !file.isDeleted && file.removed.some(hasChangedUse);
}

/** For each declaration of a name in a text, its required parameters. */
function declarationsOf(text, name, language) {
  const lines = text.split("\n");
  return lines.flatMap((line, at) => {
    if (nameOn(line, language) !== name) return [];
    const opening = new RegExp(`\\b${name}(?:<[^(]*>| = (?:async )?)?\\(`).exec(line);
    const rest =
      opening &&
      lines
        .slice(at, at + 40)
        .join(" ")
        .slice(opening.index + opening[0].length);
    return [rest ? parametersIn(rest).filter((each) => !OPTIONAL.test(each)) : []];
  });
}

function parametersIn(text) {
  const parameters = [""];
  let depth = 0;
  for (const character of text.replace(/[=-]>|<-/g, "→")) {
    if ("([{<".includes(character)) depth += 1;
    if (")]}>".includes(character)) depth -= 1;
    if (depth < 0) break;
    if (depth === 0 && character === ",") parameters.push("");
    else parameters[parameters.length - 1] += character;
  }
  return parameters.map((each) => each.trim()).filter(Boolean);
}

/** A break is a name that has gone, or a number of required parameters that it no longer takes. */
function breakOf(before, after) {
  if (after.length === 0) return "removed";
  const counts = new Set(after.map((parameters) => parameters.length));
  return before.some((parameters) => !counts.has(parameters.length)) ? "signature" : undefined;
}
