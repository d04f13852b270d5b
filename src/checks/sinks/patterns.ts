// SEC-10 to SEC-18: the patterns, by language, for calls that are unsafe with untrusted input.
import { sinkCheck, withArgument, withVariable } from "./sink.js";

/** Matches the start of an SQL statement. Lower case needs more words, or English would match. */
function statement(within: string): string {
  const upper = `(?:SELECT\\s${within}{0,200}?\\bFROM|INSERT INTO|UPDATE\\s${within}{1,80}?\\sSET|DELETE FROM|DROP TABLE|(?:WHERE|AND) [\\w.]{1,40} (?:=|LIKE|IN)|ORDER BY)`;
  const lower = `(?:select (?:\\*|[\\w.,() ]{1,80}) from \\w{1,40} where|select \\* from|insert into \\w{1,40} ?\\(|update \\w{1,40} set \\w{1,40} ?=|delete from \\w{1,40} where)`;
  return `\\s{0,40}(?:${upper}|${lower})`;
}

/** Matches a string that starts an SQL statement, with `then` inside it or just after its end. */
function query(quote: string, then: string, prefix = ""): RegExp {
  const within = quote.length === 1 && quote !== "`" ? `[^${quote}\\n]` : `[^${quote.charAt(0)}]`;
  return new RegExp(`${prefix}${quote}${statement(within)}${within}{0,400}?(?:${then})`);
}

/** Matches an SQL string concatenated with something that is neither a string nor a constant. */
function joined(quote: string, operator: string): RegExp {
  return query(quote, `${quote}\\s{0,80}${operator}\\s{0,80}[a-z_$(]`);
}

const CONCATENATED = [joined('"', "\\+"), joined("'", "\\+")];
const PYTHON_QUOTES = ['"""', '"', "'"];

export const builtQueries = sinkCheck({
  id: "SEC-13",
  title: "Built queries",
  summary: "A value is put into the text of an SQL query, rather than bound to it",
  patterns: {
    // A tag before a template, as in sql`…`, binds the values.
    js: [...CONCATENATED, query("`", "\\$\\{", "(?<![\\w>)])")],
    python: [
      ...CONCATENATED,
      ...PYTHON_QUOTES.map((quote) => query(quote, "\\{", "\\bf")),
      ...PYTHON_QUOTES.map((quote) => query(quote, `${quote}\\s{0,80}(?:% |\\.format\\()`)),
    ],
    go: [
      joined('"', "\\+"),
      joined("`", "\\+"),
      ...['"', "`"].map((quote) => query(quote, "%[sv]", "\\bSprintf\\(\\s{0,80}")),
    ],
    java: [joined('"', "\\+"), query('"', "%s|\\$\\{?[a-z]")],
    rust: [query('"', "\\{", "\\bformat!\\(\\s{0,80}")],
    c: [query('"', "%s")],
    php: [joined('"', "\\."), joined("'", "\\."), query('"', "\\$[a-z_]")],
    ruby: [query('"', "#\\{"), /\.(?:where|having|order|joins)\("[^"\n]{0,200}#\{/],
    braces: [joined('"', "\\+"), query('"', "\\{", "\\$")],
  },
});

export const deserialisation = sinkCheck({
  id: "SEC-12",
  title: "Unsafe deserialisation",
  summary: "Data is decoded in a format that can build any object, and so run code",
  patterns: {
    js: [/\b(?<!function )unserialize\(/],
    python: [
      /\b(?:c?[pP]ickle|dill|marshal|joblib)\.loads?\(|\bjsonpickle\.decode\(/,
      /\byaml\.(?:unsafe_load|load(?:_all)?)\((?![^\n]{0,200}(?:Safe|Base)Loader)/,
      /\b(?:weights_only ?= ?False|allow_pickle ?= ?True)\b/,
    ],
    java: [/\bnew (?:ObjectInputStream|XMLDecoder)\(|\.(?:enableDefaultTyping|fromXML)\(/],
    php: [/(?<![\w>:$]|function )unserialize\((?![^;]{0,200}allowed_classes)/],
    ruby: [/\b(?:Marshal\.load|YAML\.unsafe_load)\b/],
    braces: [/\bnew BinaryFormatter\(|\bTypeNameHandling\.(?:All|Auto|Objects)\b/],
  },
});

const INSECURE_DOWNLOAD =
  /\b(?:curl [^\n|;&]{0,200}(?<= )(?:-[a-zA-Z]{0,5}k[a-zA-Z]{0,5}|--insecure)|wget [^\n]{0,200}--no-check-certificate|sslVerify[ =]false|NODE_TLS_REJECT_UNAUTHORIZED[=:] ?["']?0)\b/;

export const disabledTls = sinkCheck({
  id: "SEC-18",
  title: "Disabled TLS checks",
  summary: "The certificate of the other side is not checked",
  patterns: {
    js: [/\b(?:rejectUnauthorized|strictSSL): ?false\b|\bNODE_TLS_REJECT_UNAUTHORIZED ?= ?["']?0/],
    python: [
      /\b(?:verify|verify_ssl|check_hostname) ?= ?False\b/,
      /\bssl\.(?:CERT_NONE|_create_unverified_context)\b/,
    ],
    go: [/\bInsecureSkipVerify(?::| =) {0,40}true\b/],
    java: [
      /\b(?:NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)(?:\.INSTANCE|\()/,
      /\bALLOW_ALL_HOSTNAME_VERIFIER\b|[hH]ostnameVerifier\(\(\w{1,20}, \w{1,20}\) -> true/,
    ],
    rust: [/\bdanger_accept_invalid_(?:certs|hostnames)\(true\)|\bSslVerifyMode::NONE\b/],
    c: [/\bCURLOPT_SSL_VERIFY(?:PEER|HOST), ?0|\bSSL_VERIFY_NONE\b/],
    php: [
      /\bCURLOPT_SSL_VERIFY(?:PEER|HOST)(?:,| =>) ?(?:false|0)\b/,
      /["']verify(?:_peer)?["'] ?=> ?false\b|->withoutVerifying\(/,
    ],
    ruby: [/\bSSL::VERIFY_NONE\b/],
    braces: [
      /\bDangerousAcceptAnyServerCertificateValidator\b/,
      /\bServerCertificate\w{0,6}ValidationCallback ?\+?= ?\([\w, ]{0,80}\) ?=> ?true\b/,
    ],
    shell: [INSECURE_DOWNLOAD],
    settings: [INSECURE_DOWNLOAD, /\binsecure[-_]?skip[-_]?(?:tls[-_]?)?verify ?[:=] ?true\b/i],
  },
});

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

/** Matches a call whose URL starts with the input, or has the input as its host. */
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

/** Like `withVariable`, but does not match if the line sanitises or escapes the value. */
function unescaped(before: RegExp): RegExp {
  return new RegExp(`${withVariable(before).source}(?![^\\n]{0,80}(?:[sS]aniti[sz]e|[eE]scape))`);
}

/** Matches a response string that holds an HTML tag and interpolates or appends the input. */
function htmlResponse(response: RegExp, input: RegExp): RegExp {
  const markup = /\s{0,80}f?["'`][^\n]{0,80}?<\w[^\n]{0,200}?(?:\{|["'] ?\+ ?)/;
  return new RegExp(`(?:${response.source})${markup.source}(?:${input.source})`);
}

export const rawHtml = sinkCheck({
  id: "SEC-14",
  title: "Raw HTML",
  summary: "A value is written into a page as HTML, with no escaping",
  patterns: {
    js: (input) => [
      unescaped(
        /\.(?:inner|outer)HTML ?\+?=(?!=)|\b__html:(?! string\b)|\bdocument\.write(?:ln)?\(/,
      ),
      unescaped(/\.insertAdjacentHTML\(["']\w{1,12}["'],|\.bypassSecurityTrustHtml\(/),
      unescaped(/\bv-html="|\{@html |\bset:html=/),
      htmlResponse(/\bres\.(?:send|write|end)\(/, input),
    ],
    python: (input) => [
      unescaped(/\b(?:mark_safe|Markup)\(/),
      htmlResponse(/\breturn|\bHttpResponse\(/, input),
      /\bautoescape ?= ?False\b/,
    ],
    go: [unescaped(/\btemplate\.(?:HTML|JS|HTMLAttr)\(/)],
    java: (input) => [withArgument(/\.getWriter\(\)\.(?:print|println|write)\(/, input)],
    php: (input) => [
      unescaped(/\{!!/),
      new RegExp(`(?:\\becho|\\bprint|<\\?=) [^;(\\n]{0,120}(?:${input.source})`),
    ],
    ruby: [/\w\.html_safe\b/],
    braces: [unescaped(/\bHtml\.Raw\(/)],
    markup: [/\| ?(?:safe|raw) ?\}\}|\bth:utext=|<%= raw\b/],
  },
});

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

/** Matches a variable named like a secret that is assigned from a predictable generator. */
function guessable(generator: RegExp): RegExp {
  const name = /(?:[tT]oken|[sS]ecret|[pP]assword|[nN]once|[sS]alt|\botp|[sS]ession_?[iI]d)/;
  return new RegExp(`${name.source} ?:?= [^;\\n]{0,80}(?:${generator.source})`);
}

export const weakCrypto = sinkCheck({
  id: "SEC-17",
  title: "Weak cryptography",
  summary: "A broken hash or cipher, or a predictable generator, which must not guard anything",
  patterns: {
    js: [
      /\bcreateHash\(["'](?:md[45]|sha-?1)["']|\bcreateCipher\(/i,
      /\bcreateCipheriv\(["'](?:des|rc4|[\w-]{1,12}-ecb)/i,
      guessable(/\bMath\.random\(/),
    ],
    python: [
      /\bhashlib\.(?:md5|sha1)\((?![^\n]{0,200}usedforsecurity ?= ?False)/,
      /\b(?:MODE_ECB|modes\.ECB|(?:DES|ARC4)\.new)\b/,
      guessable(/(?<![\w.])random\.(?:random|rand|choice)/),
    ],
    go: [
      /\b(?:md5|sha1)\.(?:New|Sum)\(|\b(?:des|rc4)\.New\w{0,9}Cipher\(/,
      guessable(/\brand\.Intn\(/),
    ],
    java: [
      /\bMessageDigest\.getInstance\("(?:MD[25]|SHA-?1)"/,
      // With no mode named, AES runs in ECB.
      /\bCipher\.getInstance\("(?:DES|RC[24]|AES"|AES\/ECB)/,
      guessable(/\bnew Random\(|\bMath\.random\(/),
    ],
    rust: [/\b(?:Md5|Sha1)::(?:new|digest)\(|\bmd5::compute\(/],
    c: [/\b(?:(?:MD5|SHA1)(?:_Init)?|EVP_(?:md5|sha1|rc4|des_\w{3,9}|aes_\d{3}_ecb))\(/],
    // PHP hashes cache keys with md5 all the time, so only a hashed password counts.
    php: [
      /\b(?:md5|sha1)\([^;\n]{0,60}(?:pass|pwd)|\bmcrypt_encrypt\(/i,
      guessable(/\b(?:mt_rand|rand|uniqid)\(/),
    ],
    ruby: [/\bDigest::(?:MD5|SHA1)\b/],
    braces: [/\b(?:MD5|SHA1|DES)\.Create\(|\bCipherMode\.ECB\b/],
  },
});
