// Detects YAML that would crash or stall the parser.
import { Lexer, Parser } from "yaml";
import { count } from "./text.js";

/** The parser recurses for each level, and V8 can abort the process if the stack runs out. */
const MAX_DEPTH = 100;
/** The parser searches the whole document for each alias's anchor, which takes quadratic time. */
const MAX_ALIASES = 1000;

/** Returns why a text is unsafe to parse, if it is. Call this before every parse. */
export function exceededYamlLimit(text: string): { offset: number; cause: string } | undefined {
  const parser = new Parser();
  let aliases = 0;
  for (const lexeme of new Lexer().lex(text)) {
    const { offset } = parser;
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) {
      return { offset, cause: `it nests over ${MAX_DEPTH} levels deep` };
    }
    if (lexeme.startsWith("*") && ++aliases > MAX_ALIASES) {
      return { offset, cause: `it has over ${count(MAX_ALIASES, "alias", "aliases")}` };
    }
  }
  return undefined;
}
