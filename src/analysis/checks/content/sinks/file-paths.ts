import { REQUEST_INPUT } from "./request-input.js";
import { sinkCheck, withArgument } from "./sink.js";

export const filePaths = sinkCheck({
  id: "SEC-15",
  title: "File paths from input",
  summary: "A file's path comes from a request or an archive, and may lead out of its folder",
  patterns: {
    js: [
      withArgument(
        /\b(?:path\.(?:join|resolve)|(?:readFile|unlink|readdir)(?:Sync)?|create(?:Read|Write)Stream|sendFile)\(/,
        REQUEST_INPUT.js,
      ),
    ],
    python: [
      withArgument(
        /\b(?:open|send_file|FileResponse|Path|os\.(?:path\.join|remove))\(/,
        REQUEST_INPUT.python,
      ),
      /\btar\w{0,20}\.extractall\((?![^\n]{0,200}filter ?=)/,
    ],
    go: [
      withArgument(
        /\b(?:(?:file)?path\.Join|os\.(?:Open|ReadFile|Create|Remove(?:All)?)|http\.ServeFile)\(/,
        REQUEST_INPUT.go,
      ),
      /\bfilepath\.Join\(\w{1,40}, (?:hdr|header)\.Name\)/,
    ],
    java: [
      withArgument(
        /\b(?:new File(?:InputStream|OutputStream|Reader)?|Paths\.get|Path\.of)\(/,
        new RegExp(`${REQUEST_INPUT.java.source}|[eE]ntry\\.getName\\(`),
      ),
    ],
    php: [
      withArgument(
        /\b(?:(?:file_get_contents|fopen|readfile|unlink)\(|(?:include|require)(?:_once)?\b)/,
        REQUEST_INPUT.php,
      ),
    ],
    ruby: [withArgument(/\b(?:File\.(?:read|open|join|delete)|send_file)\b/, REQUEST_INPUT.ruby)],
  },
});
