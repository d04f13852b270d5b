// A small change with one plain bug, for tests of what happens around a finding.
import { claim, finderAnswer } from "./answers.js";
import type { Received } from "./model-server.js";
import { createRepository, type Files } from "./repository.js";

export const CART = `export function total(items) {
  let sum = 0;
  for (let i = 0; i < items.length; i++) {
    sum += items[i].price;
  }
  return sum;
}

export const CURRENCY = "EUR";
export const LOCALE = "de";

export function isEmpty(items) {
  return items.length === 0;
}
`;
export const BROKEN_CART = CART.replace("i < items", "i <= items");

/** The bug, as a finder would report it. */
export const offByOne = (fields = {}) =>
  claim({
    file: "src/cart.js",
    line: 3,
    quote: "for (let i = 0; i <= items.length; i++) {",
    ...fields,
  });

/** A repository whose uncommitted work has the bug. */
export function cartRepository(base: Files = {}, change: Files = {}) {
  const repository = createRepository({ "src/cart.js": CART, ...base });
  repository.write({ "src/cart.js": BROKEN_CART, ...change });
  return repository;
}

/** A script in which the named finders report these findings, and all else is as usual. */
export function finding(byFinder: Record<string, Record<string, unknown>[]>) {
  return (asked: Received) => byFinder[asked.name] && finderAnswer(asked, byFinder[asked.name]);
}
