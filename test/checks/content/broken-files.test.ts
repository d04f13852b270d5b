import { type Row, testTable } from "./table.js";

const [OPEN, MIDDLE, CLOSE] = ["<", "=", ">"].map((mark) => mark.repeat(7));
const CONFLICT = `${OPEN} HEAD\nours\n${MIDDLE}\ntheirs\n${CLOSE} topic\n`;
const JSON_BEFORE = '{\n  "a": 1\n}\n';

testTable({
  "GIT-01": {
    high: [
      ...["ts", "js", "py", "go", "java", "rs", "c", "php", "md", "json"].map(
        (extension): Row => [extension, CONFLICT],
      ),
      ["ts", CONFLICT.replaceAll("\n", "\r\n")],
      ["py", `kept = 1\n${CLOSE} topic\n`],
      ["test/row*.test.ts", CONFLICT],
      ["app*/yarn.lock", CONFLICT],
    ],
    lead: [
      ["md", `A conflict looks like this:\n\n\`\`\`\n${CONFLICT}\`\`\`\n`],
      ["ts", `const sample = \`\n${CONFLICT}\`;`],
      ["py", `SAMPLE = """\n${CONFLICT}"""`],
      ["test/fixtures/row*.txt", CONFLICT],
    ],
    nothing: [
      ["md", `Install\n${MIDDLE}\n\n${CLOSE} a deep quotation\n`],
      ["rst", `${MIDDLE}\nHeading\n${MIDDLE}\n`],
      ["ts", `const edit = \`\n${OPEN} SEARCH\na\n${MIDDLE}\nb\n${CLOSE} REPLACE\n\`;`],
      ["go", `const marker = "${OPEN} HEAD"`],
      ["txt", `${OPEN}<<<<< banner\n`],
      ["c", [CONFLICT, `${CONFLICT}int added;\n`]],
    ],
  },
  "GIT-02": {
    high: [
      ["json", [JSON_BEFORE, '{\n  "a": 1\n  "b": "{{count}}"\n}\n']],
      ["json", [JSON_BEFORE, '{\n  "a": 1,\n}\n']],
      ["json", [JSON_BEFORE, '{\n  "a": 1\n']],
      ["app*/package.json", [JSON_BEFORE, '{\n  // why\n  "a": 1\n}\n']],
      ["app*/tsconfig.json", ['{\n  // why\n  "a": 1\n}\n', '{\n  // why\n  "a" 1\n}\n']],
      ["json", ['{"a":1}\n{"a":2}\n', '{"a":1}\n{"a":2}\n{"a" 3}\n']],
      ["app*/package.json", ['{"a":1}\n', '{"a":1}\n{"a":2}\n']],
      ["yml", ["a:\n  b: 1\n", "a:\n  b: 1\n c: 2\n"]],
      [".github/workflows/row*.yml", ["a: 1\n", "a: 1\nb: ${{ c }}: d: e\n"]],
      ["toml", ["a = 1\n", "a = 1\na = 2\n"]],
    ],
    lead: [["test/fixtures/row*.json", [JSON_BEFORE, "{\n"]]],
    nothing: [
      ["json", [JSON_BEFORE, '{\n  "a": 2\n}\n']],
      ["json", [JSON_BEFORE, '{\n  // why\n  "a": 1\n}\n']],
      ["app*/tsconfig.json", [JSON_BEFORE, '{\n  "a": 1,\n}\n']],
      ["json", [JSON_BEFORE, '{\n  "a": <%= a %>\n}\n']],
      ["json", ['{"a":1}\n', '{"a":1}\r\n\r\n{"a":2}\r\n[3]']],
      ["json", ["{ broken\n", "{ still broken\n"]],
      ["json", "{ new and broken\n"],
      ["yaml", ["a: 1\n", "{{- if .Values.on }}\na: 1\n{{- end }}\n"]],
      ["yml", ["a: 1\n", "a: !Ref b\n---\nc: &d 1\ne: *d\n"]],
      ["toml", ["a = 1\n", "a = 9223372036854775807\n"]],
    ],
  },
});
