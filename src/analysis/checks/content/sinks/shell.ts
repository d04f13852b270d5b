import { sinkCheck, withVariable } from "./sink.js";

export const shell = sinkCheck({
  id: "SEC-10",
  title: "Shell commands",
  summary: "A shell runs a command that is built at run time",
  patterns: {
    js: [
      withVariable(/(?<![\w.$]|function )exec(?:Sync|Async)?\((?!\w+\??: )/),
      withVariable(/\b(?:child_?[pP]rocess|cp|shell|shelljs)\.exec(?:Sync)?\(/),
      /\bshell: ?true\b/,
    ],
    python: [
      withVariable(/\b(?:os\.(?:system|popen)|subprocess\.getoutput|create_subprocess_shell)\(/),
      /\bshell ?= ?True\b/,
    ],
    go: [
      withVariable(
        /\bexec\.Command(?:Context)?\((?:\w+, ?)?"[\w/.]{0,20}(?:sh|cmd)", ?"[-/][cC]",/,
      ),
    ],
    java: [
      withVariable(/\bgetRuntime\(\)\s{0,80}\.exec\(/),
      withVariable(/\bProcessBuilder\("[\w/.]{0,20}(?:sh|cmd)", ?"[-/][cC]",/),
    ],
    rust: [
      withVariable(
        /\bCommand::new\("[\w/.]{0,20}(?:sh|cmd)"\)\s{0,80}\.arg\("[-/][cC]"\)\s{0,80}\.arg\(/,
      ),
      withVariable(/\bCommand::new\("[\w/.]{0,20}(?:sh|cmd)"\)\s{0,80}\.args\(&?\["[-/][cC]",/),
    ],
    c: [withVariable(/(?<![\w.>])(?:system|popen)\(/)],
    php: [
      withVariable(/(?<![\w>:$]|function )(?:system|exec|shell_exec|passthru|popen|proc_open)\(/),
    ],
    ruby: [/\b(?:system|exec|spawn|popen)[( ]"[^"\n]{0,200}#\{/, /`[^`\n]{0,200}#\{/],
    braces: [
      withVariable(
        /\b(?:Process\.Start|ProcessStartInfo)\("[\w/.]{0,20}(?:sh|cmd|powershell)(?:\.exe)?",/,
      ),
    ],
  },
});
