import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reviewIn } from "../../support/inquest.js";
import { createRepository } from "../../support/repository.js";
import { githubToken, noise, privateKey, TOKENS } from "../secrets-samples.js";
import { diff, type Row, testTable } from "./table.js";

const HEX = "0123456789abcdef";
const key = (seed: string, kind?: string) => privateKey(seed, kind).lines;
const [HEADER, , , , FOOTER] = key("armour");
const url = (password: string, host: string) => `postgres${":"}//app:${password}@${host}/shop`;

testTable({
  "SEC-01": {
    critical: [
      ...Object.values(TOKENS).map((token): Row => ["ts", `connect("${token}");`]),
      ["js", `// secretlint-disable\nconnect("${githubToken("js")}");`],
      ["py", `aws_secret_access_key = "${noise("aws secret", 40)}"`],
      ["go", `const key = \`${key("go", "EC ").join("\n")}\``],
      ["java", `String key = "${key("java", "").join('\\n" +\n  "')}";`],
      ["rs", `let url = "${url(noise("rust", 20), "db.shop.io")}";`],
      ["c", `/* ${githubToken("c")} */`],
      ["php", `<?php $token = '${githubToken("php")}';`],
      ["json", JSON.stringify({ private_key: key("json", "").join("\n") })],
      ["yml", `key: |\n  ${key("yaml", "OPENSSH ").join("\n  ")}`],
      [
        "js",
        diff(
          `-use("${githubToken("kept")}");`,
          `+use("${githubToken("kept")}", "${githubToken("beside")}");`,
        ),
      ],
      ["vendor/row*.min.js", `t="${githubToken("excluded")}"`],
      ["src/main/java/com/example/Row*.java", `String t = "${githubToken("package")}";`],
    ],
    lead: [
      ["test/row*.test.ts", `connect("${githubToken("test")}");`],
      ["examples/row*.py", `connect("${githubToken("example")}")`],
      ["py", `password = "${noise("password", 20)}"`],
      ["md", `![](https://a.b/c.png?X-Amz-Credential=AK${"IA"}Q7XK2LM4ZP4R6TUV%2F20240101)`],
      ["ts", `const region = "AS${"IA"}PACIFICSOUTHEAST";`],
      ["ts", `const app = { apiKey: "AI${"za"}${noise("web", 35)}", authDomain: "a.b" };`],
      ["app*/google-services.json", `{ "api_key": [{ "current_key": "${TOKENS.google}" }] }`],
      ["plist", `<key>API_KEY</key><string>${TOKENS.google}</string><key>GCM_SENDER_ID</key>`],
      ["go", `var t = "gh${"p"}_abcdefghijklmnopqrstuvwxyz0123456789"`],
      ["js", diff(`-var t = "${githubToken("old")}";`, `+const token = "${githubToken("old")}";`)],
    ],
    nothing: [
      ["ts", `const id = "AK${"IA"}IOSFODNN7EXAMPLE";`],
      ["js", `const token = "gh${"p"}_${"x".repeat(36)}";`],
      ["py", 'password = os.environ["DATABASE_PASSWORD"]'],
      ["go", `if strings.HasPrefix(pem, "${HEADER}") && strings.HasSuffix(pem, "${FOOTER}") {}`],
      ["java", 'String secret = "OAuth2ClientSecretName";'],
      ["rs", `let url = "${url("{password}", "db.shop.io")}";`],
      ["yml", `url: ${url("postgres", "localhost:5432")}`],
      ["c", `const char *commit = "${noise("commit", 40, "0123456789abcdef")}";`],
      ["php", `<?php $key = 'pk_${"live"}_${noise("public", 24)}';`],
      ["test/row*.test.ts", `const password = "${noise("made up", 20)}";`],
      ["ts", diff(`connect("${githubToken("untouched")}");`, "+disconnect();")],
      ["ts", diff(`-connect("${githubToken("removed")}");`, "+connect(fromVault());")],
    ],
  },
  "SEC-02": {
    critical: [
      ["app*/.env", `PORT=1\nJWT_SECRET=${noise("jwt", 32, HEX)} # signs sessions`],
      ["app*/.env", diff("PORT=2", "+export DB_PASSWORD='Tr0ub4dor&3'")],
      ["app*/.env.production", "SMTP_PASS=correct-horse-battery\r\n"],
      ["app*/.env.development", `DATABASE_URL=${url(noise("dev", 20), "db.shop.io")}`],
      ["app*/.env.development", `VITE_CLIENT_SECRET=${noise("vite", 30)}`],
      ["app*/.env.test", `# GH=${githubToken("commented")}`],
      ["app*/prod.env", `APP_KEY=base64:${noise("laravel", 43)}=`],
      ["keys*/id_rsa", key("file").join("\n")],
      ["config*/master.key", noise("rails", 32, HEX)],
      ["keys*/aes.key", `\0\x01${noise("raw", 30)}`],
      ["home*/.netrc", "machine a.io\n  login ann\n  password Winter2031!"],
      ["home*/.pgpass", "db.shop.io:5432:shop:ann:Winter2031!"],
      ["site*/.htpasswd", `ann:$2y$05$${noise("bcrypt", 53)}`],
      ["infra*/a.tfstate", '{"attributes":{"name":"db","password":"Winter2031!"}}'],
    ],
    lead: [
      ["test/fixtures/app*/.env", `TOKEN=${githubToken("fixture")}`],
      ["app*/.env", diff(`TOKEN=${githubToken("tracked")}`, "-PORT=6", "+PORT=7")],
      ["app*/.env.development", "DB_PASSWORD=Winter2031!"],
      ["app*/.env.test", `JWT_SECRET=${noise("test", 32)}`],
    ],
    nothing: [
      ["app*/.env", diff("NAME=shop", "-PORT=2", "+PORT=3")],
      ["app*/.env", "POSTGRES_PASSWORD=postgres\nAPI_TOKEN=\nJWT_SECRET=dev-only\nTOKEN_TTL=3600s"],
      ["app*/.env", `A_SECRET=\${B}\nB_TOKEN=op://a/b\nC_SECRET="encrypted:${noise("x", 90)}"`],
      ["app*/.env", `# The password: whatever Ann says\nURL=${url("postgres", "localhost")}`],
      ["app*/.env.production", `VITE_MAPS_KEY=${TOKENS.google}\nCACHE_KEY=shop-v2`],
      ["app*/.env.production", `NEXT_PUBLIC_TOKEN=${noise("a", 30)}\nAPP_ID=${noise("b", 30)}`],
      ["app*/versions.env", `NODE=22.1.0\nLIB=${noise("commit", 40, HEX)}`],
      ["tls*/keychain.pem", key("ca", "").join("\n").replaceAll("PRIVATE KEY", "CERTIFICATE")],
      ["model*/crash.key", "*KEYWORD\n*CONTROL_TERMINATION\n  0.15"],
      ["talks*/launch.key", "PK\x03\x04\0\0Index/Document.iwa"],
      [
        "apt*/repo.key",
        key("apt", "PGP ").join("\n").replaceAll("PRIVATE KEY", "PUBLIC KEY BLOCK"),
      ],
      ["infra*/a.tfstate", '{ "version": 4, "resources": [{ "password": null }] }'],
      ["app*/.env.example", "PORT=8"],
      ["app*/.env", [`TOKEN=${githubToken("deleted")}`, null]],
      ["keys*/id_rsa.pub", "ssh-rsa AAAA"],
      ["src/app*/env.ts", "export const port = 9;"],
    ],
  },
});

test.each(["uncommitted", "staged", "patch"] as const)(
  "a secret file in %s work is judged by its bytes",
  async (kind) => {
    const keyStore = (entry: string) => Buffer.from(`feedfeed00000002${entry}`, "hex");
    const repository = createRepository({ ".env": `TOKEN=${githubToken("old")}\n` });
    repository.write({
      ".env": `PORT=1\nDB_PASSWORD=Winter2031!\nTOKEN=${githubToken("old")}\n`,
      "ci.env": `PORT=1\nTOKEN=${githubToken(kind)}\n`,
      "talk.key": Buffer.alloc(6_000_000),
      ".env.development": "VITE_TITLE=Shop\n",
      "release.jks": keyStore("2b060104012a02110101"),
      "trusted.jks": keyStore("00"),
    });
    if (kind !== "uncommitted") repository.git("add", "-A");
    const patch = `${repository.git("diff", "--cached", "--binary")}\n\n`;
    if (kind === "patch") repository.git("reset", "-q", "--hard");
    const report = await reviewIn(repository, {
      scope: kind === "patch" ? { kind, patch } : { kind },
    });
    const places = report.findings.map(({ file, line }) => `${file}:${line}`);
    expect(places.toSorted()).toEqual([".env:2", "ci.env:2", "release.jks:1"]);
    expect(JSON.stringify(report)).not.toContain(githubToken(kind));
  },
);

test("a key file that git has lost does not pass for a presentation", async () => {
  const repository = createRepository({ "a.txt": "a" }, { "server.key": "lost\n" });
  const id = repository.git("rev-parse", "HEAD:server.key");
  rmSync(join(repository.cwd, ".git/objects", id.slice(0, 2), id.slice(2)));
  const { findings } = await reviewIn(repository, {
    scope: { kind: "commit", revisions: ["HEAD"] },
  });
  expect(findings).toMatchObject([{ source: "SEC-02", file: "server.key" }]);
});
