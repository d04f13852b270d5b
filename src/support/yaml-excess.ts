import { Lexer, Parser } from "yaml";
import { count } from "./text.js";

/** The library recurses for each level, and V8 can abort the process where the stack runs out. */
const MAX_DEPTH = 100;
/** It searches the whole document for the anchor of each alias. */
const MAX_ALIASES = 1000;

/** What makes a text unsafe to hand to the YAML library, if anything. Ask before each parse. */
export function yamlExcess(text: string): { offset: number; cause: string } | undefined {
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
