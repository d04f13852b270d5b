import { REQUEST_INPUT } from "./request-input.js";
import { sinkCheck, withVariable } from "./sink.js";

/** Like `withVariable`, but not where the line cleans the value first. */
function uncleaned(before: RegExp): RegExp {
  return new RegExp(`${withVariable(before).source}(?![^\\n]{0,80}(?:[sS]aniti[sz]e|[eE]scape))`);
}

export const rawHtml = sinkCheck({
  id: "SEC-14",
  title: "Raw HTML",
  summary: "A value is written into a page as HTML, with no escaping",
  patterns: {
    js: [
      uncleaned(
        /\.(?:inner|outer)HTML \+?=(?!=)|\b__html:(?! string\b)|\bdocument\.write(?:ln)?\(/,
      ),
      uncleaned(/\.insertAdjacentHTML\(["']\w{1,12}["'],|\.bypassSecurityTrustHtml\(/),
      uncleaned(/\bv-html="|\{@html |\bset:html=/),
    ],
    python: [uncleaned(/\b(?:mark_safe|Markup)\(/), /\bautoescape ?= ?False\b/],
    go: [uncleaned(/\btemplate\.(?:HTML|JS|HTMLAttr)\(/)],
    java: [/\.getWriter\(\)\.(?:print|println|write)\([^;\n]{0,120}\.getParameter\(/],
    php: [
      uncleaned(/\{!!/),
      new RegExp(`(?:\\becho|\\bprint|<\\?=) [^;(\\n]{0,120}(?:${REQUEST_INPUT.php.source})`),
    ],
    ruby: [/\w\.html_safe\b/],
    braces: [uncleaned(/\bHtml\.Raw\(/)],
    markup: [/\| ?(?:safe|raw) ?\}\}|\bth:utext=|<%= raw\b/],
  },
});
