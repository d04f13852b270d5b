import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { bugIn, fixOf, outcomes, play, project } from "../fix/support.js";

const has = (program: string, flag: string) => spawnSync(program, [flag]).status === 0;

const LANGUAGES = {
  pytest: {
    isInstalled: has("pytest", "--version"),
    commands: { testFile: "pytest {file}", check: "pytest" },
    base: {
      "pytest.ini": "[pytest]\npythonpath = .\n",
      "test_old.py": "def test_old():\n    assert False\n",
    },
    source: (name) => [`${name}.py`, `def ${name}():\n    return 1\n`],
    proof: (name, called) => [
      `test_${name}.py`,
      `from ${name} import ${called}\n\ndef test_it():\n    assert ${called}() == 2\n`,
    ],
  },
  go: {
    isInstalled: has("go", "version"),
    commands: { testFile: 'go test "./$(dirname {file})"', check: "go vet ./... && go test ./..." },
    base: {
      "go.mod": "module example.com/shop\n\ngo 1.20\n",
      // A proof must pass after its fix, though another test of its package fails.
      "shop/older_test.go":
        'package shop\n\nimport "testing"\n\nfunc TestOlder(t *testing.T) { t.Fail() }\n',
      "old/old_test.go":
        'package old\n\nimport "testing"\n\nfunc TestOld(t *testing.T) { t.Fail() }\n',
    },
    source: (name) => [`shop/${name}.go`, `package shop\nfunc ${name}() int { return 1 }\n`],
    proof: (name, called) => [
      `shop/${name}_test.go`,
      `package shop\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {\n\tif ${called}() != 2 {\n\t\tt.Fatal("not 2")\n\t}\n}\n`,
    ],
  },
};

for (const [runner, language] of Object.entries(LANGUAGES)) {
  it.skipIf(!language.isInstalled)(
    `tells red from not loading under ${runner}, on a red baseline`,
    async () => {
      const names = ["good", "unloaded"];
      const repository = project([], language.commands, language.base);
      repository.write(Object.fromEntries(names.map(language.source)));
      // The tools may be found through the real home, and Go keeps its build cache there.
      const env = { HOME: process.env.HOME!, GOTOOLCHAIN: "local", GOPROXY: "off" };
      const { report } = await play(
        repository,
        { fix: true, env, sandbox: undefined },
        {
          found: names.map((name) =>
            bugIn(name, { file: language.source(name)[0], quote: "return 1" }),
          ),
          fixer(name) {
            const [file, content] = language.proof(name, name === "good" ? name : "absent");
            const edits = [
              { file: language.source(name)[0], find: "return 1", replace: "return 2" },
            ];
            return fixOf(name, { edits, proof: { file, content } });
          },
        },
      );
      expect(outcomes(report)).toEqual({
        good: "fixed: It gives 2 now",
        unloaded: "skipped: Its proof fails to load, which shows nothing",
      });
      expect(report.notes).toEqual([
        expect.stringMatching(/failed before the fixes.*(test_old|TestOld)/),
      ]);
    },
    300_000,
  );
}
