import type { Environment } from "../core/options.js";
import { truncate } from "../core/text.js";

const NAMES_A_SECRET = /KEY|TOKEN|SECRET|PASSWORD/i;
/** A shorter value is a switch or a placeholder, and hiding it would garble the message. */
const SHORTEST_SECRET = 8;
const LONGEST_MESSAGE = 600;

/**
 * Makes text from a server or a program fit to show: one short line, with no key in it. Keys go
 * before the text is shortened, or half of one could stay.
 */
export function keyHider(env: Environment, keyVariables: string[]): (text: string) => string {
  const secrets = Object.entries(env)
    .filter(([name]) => NAMES_A_SECRET.test(name) || keyVariables.includes(name))
    .map(([name, value = ""]) => ({ name, value: value.trim() }))
    .filter(({ value }) => value.length >= SHORTEST_SECRET)
    .sort((a, b) => b.value.length - a.value.length);
  return (text) => {
    const hidden = secrets.reduce(
      (rest, { name, value }) => rest.replaceAll(value, `<${name}>`),
      text,
    );
    return truncate(hidden.replace(/\s+/g, " ").trim(), LONGEST_MESSAGE);
  };
}
