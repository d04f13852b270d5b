import { sinkCheck, withArgument } from "./sink.js";

export const filePaths = sinkCheck({
  id: "SEC-15",
  title: "File paths from input",
  summary: "A file's path comes from a request or an archive, and may lead out of its folder",
  patterns: {
    js: (input) => [
      withArgument(
        /\b(?:path\.(?:join|resolve)|(?:readFile|unlink|readdir)(?:Sync)?|create(?:Read|Write)Stream|sendFile)\(/,
        input,
      ),
    ],
    python: (input) => [
      withArgument(/\b(?:open|send_file|FileResponse|Path|os\.(?:path\.join|remove))\(/, input),
      /\btar\w{0,20}\.extractall\((?![^\n]{0,200}filter ?=)/,
    ],
    go: (input) => [
      withArgument(
        /\b(?:(?:file)?path\.Join|os\.(?:Open|ReadFile|Create|Remove(?:All)?)|http\.ServeFile)\(/,
        input,
      ),
      /\bfilepath\.Join\(\w{1,40}, (?:hdr|header)\.Name\)/,
    ],
    java: (input) => [
      withArgument(
        /\b(?:new File(?:InputStream|OutputStream|Reader)?|Paths\.get|Path\.of)\(/,
        new RegExp(`${input.source}|[eE]ntry\\.getName\\(`),
      ),
    ],
    php: (input) => [
      withArgument(
        /\b(?:(?:file_get_contents|fopen|readfile|unlink)\(|(?:include|require)(?:_once)?\b)/,
        input,
      ),
    ],
    ruby: (input) => [withArgument(/\b(?:File\.(?:read|open|join|delete)|send_file)\b/, input)],
  },
});
