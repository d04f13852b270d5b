// Colours code for the HTML report: comments, strings, numbers, keywords and called names.
import type { LexerRulesName } from "../../core/file-types.js";
import { lexerRulesNameOf, tokenPattern } from "../../core/lexer-rules.js";

/** A piece of one line. Its kind is a class in assets/code.css, and plain text has none. */
export interface Token {
  text: string;
  kind?: string;
}

const C_WORDS = `break case catch class const continue default do else enum false finally for if
  import new null private protected public return static switch this throw true try void while`;

const KEYWORDS: Record<LexerRulesName, string> = {
  js: `${C_WORDS} as async await delete export extends from function implements in instanceof
    interface let of readonly super type typeof undefined var yield`,
  python: `False None True and as assert async await break class continue def del elif else except
    finally for from global if import in is lambda nonlocal not or pass raise return try while with
    yield`,
  go: `break case chan const continue default defer else false for func go goto if import interface
    map nil package range return select struct switch true type var`,
  java: `${C_WORDS} abstract boolean def extends final fun implements instanceof int interface long
    object override package super synchronized throws val var when`,
  rust: `as async await break const continue crate dyn else enum false fn for if impl in let loop
    match mod move mut pub ref return self static struct trait true type unsafe use where while`,
  c: `${C_WORDS} NULL auto bool char delete double extern float goto int long namespace nullptr
    sizeof struct template typedef union unsigned using virtual`,
  php: `${C_WORDS} as echo elseif extends fn foreach function implements instanceof interface match
    namespace trait use`,
  ruby: `and begin break case class def do else elsif end ensure false if in module next nil not or
    raise rescue return self super then true unless until when while yield`,
  shell: "case do done elif else end esac export fi for function if in local return then while",
  braces: `${C_WORDS} async await extension fn foreach func function guard in interface let
    namespace nil override struct using var`,
  dashes: `ALTER AND CREATE DELETE DROP FROM INSERT INTO JOIN NOT NULL ON OR SELECT SET TABLE UPDATE
    VALUES WHERE do else end for function if local nil return then`,
  settings: "false null true",
  markup: "",
};

const KINDS = ["comment", "keyword", "number", "call", "string"];
const patterns = new Map<LexerRulesName, RegExp>();

function patternOf(language: LexerRulesName): RegExp {
  const known = patterns.get(language);
  if (known) return known;
  const keywords = KEYWORDS[language].split(/\s+/).join("|");
  const code = String.raw`(?<![\w$.])(?<keyword>${keywords})(?![\w$])|(?<![\w$])(?:(?<number>\d\w*(?:\.\d+)?)|(?<call>[A-Za-z_$][\w$]*)(?=\())`;
  const parts = [`(?<string>${tokenPattern(language).source})`, ...(keywords ? [code] : [])];
  const pattern = new RegExp(parts.join("|"), "g");
  patterns.set(language, pattern);
  return pattern;
}

/**
 * Splits lines of a file into tokens. They may be an excerpt that no parser would accept, so this
 * only scans them.
 */
export function highlight(lines: string[], path: string): Token[][] {
  const language = lexerRulesNameOf(path);
  if (!language) return lines.map((text) => [{ text }]);
  const excerpt = lines.join("\n");
  const text = `${missingOpener(excerpt, language)}\n${excerpt}`;
  const rows: Token[][] = [[]];
  const add = (piece: string, kind?: string): void => {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index > 0) rows.push([]);
      if (part) rows.at(-1)?.push({ text: part, kind });
    }
  };
  let copiedTo = 0;
  for (const { 0: token, index, groups } of text.matchAll(patternOf(language))) {
    const kind = KINDS.find((name) => groups?.[name] !== undefined);
    add(text.slice(copiedTo, index));
    add(token, kind);
    copiedTo = index + token.length;
  }
  add(text.slice(copiedTo));
  return rows.slice(1);
}

/** The start of a comment or docstring that an excerpt begins inside of, or else nothing. */
function missingOpener(excerpt: string, language: LexerRulesName): string {
  if (language !== "python") return /^[ \t]+\*(?: |\/|\n)/.test(excerpt) ? "/*" : "";
  const at = excerpt.indexOf('"""');
  const endsLine = excerpt.startsWith('"""\n', at) || at === excerpt.length - 3;
  const before = excerpt.slice(0, at).trimEnd();
  const startsValue = before === "" || /(?:[:=(,]\s?[a-z]{0,2}|return)$/.test(before);
  return at >= 0 && endsLine && !startsValue ? '"""' : "";
}
