// The files of a generated change. Each has two functions edited and one added, about 30 lines.

const FILES_PER_FOLDER = 5;

const stemOf = (number) => `area${Math.floor(number / FILES_PER_FOLDER)}/pricing${number}`;

/** One of `count` files that each call the next, as it is "before" or "after" the change. */
export function serviceFile(number, count, version) {
  const next = (number + 1) % count;
  const isAfter = version === "after";
  const parts = [
    `import { subtotal${next} } from "../${stemOf(next)}.js";\n`,
    types(number, isAfter),
    subtotal(number, isAfter),
    shipping(number),
    total(number, next, isAfter),
    ...(isAfter ? [refund(number)] : []),
  ];
  return { path: `src/${stemOf(number)}.ts`, text: parts.join("\n") };
}

function types(number, isAfter) {
  return `export interface Line${number} {
  sku: string;
  cents: number;
  quantity: number;
  grams: number;${isAfter ? "\n  discountPercent?: number;" : ""}
}
`;
}

function subtotal(number, isAfter) {
  const step = isAfter
    ? `const share = 1 - (line.discountPercent ?? 0) / 100;
    sum += Math.round(line.cents * line.quantity * share);`
    : "sum += line.cents * line.quantity;";
  return `/** What the lines cost, in cents. */
export function subtotal${number}(lines: Line${number}[]): number {
  let sum = 0;
  for (const line of lines) {
    if (line.quantity <= 0) continue;
    ${step}
  }
  return sum;
}
`;
}

function shipping(number) {
  return `/** Carriers charge for each kilogram that is begun. */
export function shipping${number}(lines: Line${number}[], centsPerKilo: number): number {
  let grams = 0;
  for (const line of lines) {
    grams += line.grams * line.quantity;
  }
  if (grams === 0) return 0;
  const kilos = Math.ceil(grams / 1000);
  return ${100 + number} + kilos * centsPerKilo;
}
`;
}

function total(number, next, isAfter) {
  const carriage = `shipping${number}(lines, centsPerKilo)`;
  return `export function total${number}(lines: Line${number}[], centsPerKilo: number): number {
  const own = subtotal${number}(lines.filter((line) => line.sku.startsWith("${number}-")));
  const others = subtotal${next}(lines.filter((line) => !line.sku.startsWith("${number}-")));
  const carriage = ${isAfter ? `own + others >= ${5000 + number} ? 0 : ${carriage}` : carriage};
  return own + others + carriage;
}
`;
}

function refund(number) {
  return `/** What is paid back for the returned items, by their SKU. */
export function refund${number}(lines: Line${number}[], returned: Map<string, number>): number {
  const taken: Line${number}[] = [];
  for (const [sku, quantity] of returned) {
    const line = lines.find((candidate) => candidate.sku === sku);
    if (!line) {
      throw new Error(\`\${sku} is not part of this order\`);
    }
    if (quantity > line.quantity) {
      throw new Error(\`Only \${line.quantity} of \${sku} were ordered\`);
    }
    taken.push({ ...line, quantity });
  }
  const worth = subtotal${number}(taken);
  const isWholeOrder = worth === subtotal${number}(lines);
  const handling = isWholeOrder ? 0 : ${200 + number};
  return Math.max(0, worth - handling);
}
`;
}
