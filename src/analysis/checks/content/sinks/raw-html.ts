import { sinkCheck, withArgument, withVariable } from "./sink.js";

/** Like `withVariable`, but not where the line cleans the value first. */
function uncleaned(before: RegExp): RegExp {
  return new RegExp(`${withVariable(before).source}(?![^\\n]{0,80}(?:[sS]aniti[sz]e|[eE]scape))`);
}

/** A response that is a string with a tag in it, and has the input put in or joined on. */
function tagged(response: RegExp, input: RegExp): RegExp {
  const markup = /\s{0,80}f?["'`][^\n]{0,80}?<\w[^\n]{0,200}?(?:\{|["'] ?\+ ?)/;
  return new RegExp(`(?:${response.source})${markup.source}(?:${input.source})`);
}

export const rawHtml = sinkCheck({
  id: "SEC-14",
  title: "Raw HTML",
  summary: "A value is written into a page as HTML, with no escaping",
  patterns: {
    js: (input) => [
      uncleaned(
        /\.(?:inner|outer)HTML ?\+?=(?!=)|\b__html:(?! string\b)|\bdocument\.write(?:ln)?\(/,
      ),
      uncleaned(/\.insertAdjacentHTML\(["']\w{1,12}["'],|\.bypassSecurityTrustHtml\(/),
      uncleaned(/\bv-html="|\{@html |\bset:html=/),
      tagged(/\bres\.(?:send|write|end)\(/, input),
    ],
    python: (input) => [
      uncleaned(/\b(?:mark_safe|Markup)\(/),
      tagged(/\breturn|\bHttpResponse\(/, input),
      /\bautoescape ?= ?False\b/,
    ],
    go: [uncleaned(/\btemplate\.(?:HTML|JS|HTMLAttr)\(/)],
    java: (input) => [withArgument(/\.getWriter\(\)\.(?:print|println|write)\(/, input)],
    php: (input) => [
      uncleaned(/\{!!/),
      new RegExp(`(?:\\becho|\\bprint|<\\?=) [^;(\\n]{0,120}(?:${input.source})`),
    ],
    ruby: [/\w\.html_safe\b/],
    braces: [uncleaned(/\bHtml\.Raw\(/)],
    markup: [/\| ?(?:safe|raw) ?\}\}|\bth:utext=|<%= raw\b/],
  },
});
