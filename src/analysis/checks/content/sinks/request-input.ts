/** How each language's common web frameworks hand over what a client sent. */
export const REQUEST_INPUT = {
  js: /\b(?:req|request|ctx)\.(?:params|query|body|headers|param\()|\bsearchParams\.get\(/,
  python: /\brequest\.(?:args|form|values|json|files|GET|POST|FILES|data|query_params|path_params)/,
  go: /\b(?:r|req)\.(?:URL\.(?:Query|Path)|(?:Post)?FormValue|PathValue)|\bc\.(?:Param|Query)\(/,
  java: /\.get(?:Parameter|Header|PathInfo|OriginalFilename)\(/,
  php: /\$_(?:GET|POST|REQUEST|COOKIE|FILES)\b|\$request->(?:input|get|query)\(/,
  ruby: /\bparams\[/,
};
