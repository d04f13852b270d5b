import { sinkCheck } from "./sink.js";

/** A call whose URL starts with the input, or has it in place of the host. */
function fetching(call: RegExp, input: RegExp): RegExp {
  const scheme = /(?:f?["'`](?:https?:\/\/)?(?:\$?\{|["'] ?[+.] ?))?/;
  return new RegExp(`(?:${call.source})\\s{0,80}${scheme.source}\\w{0,20}?(?:${input.source})`);
}

export const outboundUrls = sinkCheck({
  id: "SEC-16",
  title: "Outbound URLs from input",
  summary: "A request or a redirect goes to an address that a client chose",
  patterns: {
    js: (input) => [
      fetching(/\b(?:fetch|got|axios(?:\.\w{3,7})?|https?\.(?:get|request)|redirect)\(/, input),
    ],
    python: (input) => [fetching(/\b(?:(?:requests|httpx)\.\w{3,7}|urlopen|redirect)\(/, input)],
    go: (input) => [
      fetching(
        /\bhttp\.(?:(?:Get|Post|Head)\(|(?:NewRequest\w{0,11}|Redirect)\((?:[\w."]{1,30}, ?){1,2})/,
        input,
      ),
    ],
    java: (input) => [
      fetching(/\b(?:new URL|URI\.create|sendRedirect|getFor(?:Object|Entity))\(/, input),
    ],
    php: (input) => [
      fetching(
        /\b(?:(?:curl_init|Http::\w{3,6}|redirect)\(|CURLOPT_URL,|header\(["']Location: ["'] ?\.)/,
        input,
      ),
    ],
    ruby: (input) => [fetching(/\b(?:URI\.open|URI|redirect_to|HTTParty\.\w{3,6})[( ]/, input)],
  },
});
