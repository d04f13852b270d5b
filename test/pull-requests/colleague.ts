// A model that answers comments. It gives way only to the claim that prices are whole cents.
import { finderAnswer, verifierAnswer } from "../support/answers.js";
import { startModelServer } from "../support/model-server.js";

const GIVES_WAY = {
  verdict: "refuted",
  reason: "Prices are whole cents, so rounding loses nothing.",
  evidence: { file: "cart.js", line: 4, quote: "sum += items[i].price;" },
};
const STANDS = { reason: "Nothing pads the list, so the last pass reads `undefined`." };

export function startColleague() {
  return startModelServer((asked) => {
    if (asked.role === "finder") {
      return { ...finderAnswer(asked), reply: "Only the checkout calls it." };
    }
    return verifierAnswer(asked, () =>
      asked.brief.includes("Prices are whole cents") ? GIVES_WAY : STANDS,
    );
  });
}
