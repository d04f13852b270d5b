import { type Row, testTable } from "./table.js";

const licence = (year: number, terms: string) => `Copyright (c) ${year} Ann\n\n${terms}\n`;
const edit = (before: string, after: string): Row => [
  "a*/LICENSE",
  [licence(2025, before), licence(2025, after)],
];

testTable({
  "DEP-03": {
    lead: [
      edit("Use it freely.", "Do not sell it."),
      edit("Under the GPL, version 2.", "Under the GPL, version 3."),
      edit("(b) Share it.\n(c) Sell it.", "(b) Share it.\n(c) Never sell it."),
    ],
    nothing: [
      edit("(c) 2024 Ann\n1. Keep this.", "(c) 2024-25 Bo\n* Keep this."),
      edit(
        "Work: Shop 1.2.0\nChange Date: 2029-01-05",
        "Work: Shop 1.3.0\nChange Date: 2030-04-02",
      ),
      ["a*/LICENSE", [licence(2025, "Use it freely."), licence(2026, "Use it\nfreely.")]],
      ["a*/LICENSE.md", licence(2026, "A new package has terms too.")],
    ],
  },
});
