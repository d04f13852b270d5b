import { testTable } from "./table.js";

const licence = (year: number, terms: string) => `Copyright (c) ${year} Ann\n\n${terms}\n`;

testTable({
  "DEP-03": {
    lead: [["a*/LICENSE", [licence(2025, "Use it freely."), licence(2025, "Do not sell it.")]]],
    nothing: [
      ["a*/LICENSE", [licence(2025, "Use it freely."), licence(2026, "Use it\nfreely.")]],
      ["a*/LICENSE.md", licence(2026, "A new package has terms too.")],
    ],
  },
});
