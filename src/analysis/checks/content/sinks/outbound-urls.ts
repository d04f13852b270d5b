import { REQUEST_INPUT } from "./request-input.js";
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
    js: [
      fetching(
        /\b(?:fetch|got|axios(?:\.\w{3,7})?|https?\.(?:get|request)|redirect)\(/,
        REQUEST_INPUT.js,
      ),
    ],
    python: [
      fetching(/\b(?:(?:requests|httpx)\.\w{3,7}|urlopen|redirect)\(/, REQUEST_INPUT.python),
    ],
    go: [
      fetching(
        /\bhttp\.(?:(?:Get|Post|Head)\(|(?:NewRequest\w{0,11}|Redirect)\((?:[\w."]{1,30}, ){1,2})/,
        REQUEST_INPUT.go,
      ),
    ],
    java: [
      fetching(
        /\b(?:new URL|URI\.create|sendRedirect|getFor(?:Object|Entity))\(/,
        REQUEST_INPUT.java,
      ),
    ],
    php: [
      fetching(
        /\b(?:(?:curl_init|Http::\w{3,6}|redirect)\(|CURLOPT_URL,|header\(["']Location: ["'] ?\.)/,
        REQUEST_INPUT.php,
      ),
    ],
    ruby: [fetching(/\b(?:URI\.open|URI|redirect_to|HTTParty\.\w{3,6})[( ]/, REQUEST_INPUT.ruby)],
  },
});
