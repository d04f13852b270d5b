import { sinkCheck } from "./sink.js";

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
