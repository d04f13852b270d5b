import { sinkCheck, withVariable } from "./sink.js";

export const dynamicCode = sinkCheck({
  id: "SEC-11",
  title: "Dynamic code",
  summary: "Text that is built at run time is run as code",
  patterns: {
    js: [
      withVariable(/(?<![\w.$]|function |async )eval\((?!\w+\??: )/),
      withVariable(/\bnew (?:Function|vm\.Script)\(|\bvm\.runIn\w{0,4}Context\(/),
    ],
    python: [withVariable(/(?<![\w.]|def )(?:eval|exec)\(|\brender_template_string\(/)],
    java: [withVariable(/\b(?:\w{0,20}[eE]ngine\.eval|\w{0,20}[pP]arser\.parseExpression)\(/)],
    php: [withVariable(/(?<![\w>:$]|function )(?:eval|create_function)\(/)],
    ruby: [withVariable(/(?<![\w.]|def )eval\(|\.(?:instance|class)_eval\(/)],
    // `eval "$(tool init)"` is how tools are set up, so only a variable counts.
    shell: [/(?<![\w.$(-])eval [^\n(]{0,120}\$[\w{@*]/],
  },
});
