import { githubToken, noise, privateKey, TOKENS } from "../secrets-samples.js";
import { diff, type Row, testTable } from "./table.js";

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
      ["app*/.env", "PORT=1"],
      ["app*/.env", ["PORT=2", "PORT=3"]],
      ["app*/.env.production", "PORT=4"],
      ["keys*/id_rsa", key("file").join("\n")],
    ],
    lead: [
      ["test/fixtures/app*/.env", "PORT=5"],
      ["app*/.env.production", ["PORT=6", "PORT=7"]],
    ],
    nothing: [
      ["app*/.env.example", "PORT=8"],
      ["app*/.env", ["REMOVED=yes", null]],
      ["keys*/id_rsa.pub", "ssh-rsa AAAA"],
      ["src/app*/env.ts", "export const port = 9;"],
    ],
  },
});
