/** The ways in which providers, servers and agent CLIs say that a prompt does not fit. */
export const OVERFLOW = new RegExp(
  [
    "context[ _](?:length|size|window|limit)",
    "(?:prompt|input) is too long",
    "input token count.{0,40}exceeds",
    "too many (?:input )?tokens(?!,? (?:please wait|per))",
  ].join("|"),
  "i",
);
