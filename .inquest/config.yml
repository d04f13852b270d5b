# yaml-language-server: $schema=../schemas/config.schema.json
commands:
  check: npm run check && npm test
  # Many tests start the built command, and the sandbox has no build until this makes one.
  testFile: npm test -- {file}
stackNotes:
  - paths: ["src/{review,fix/workflow}/**"]
    text: >-
      This code is run again from the top after every answer. A stage that gets `undefined` from
      `ask` is waiting for a task, which is no error.
  - paths: ["src/**"]
    text: The oldest supported runtime is Node 20.19, which has no `Map.groupBy` or `Set.union`.
slugs: [silent-pass, unstable-task-key, unescaped-repository-text, lost-edit]
