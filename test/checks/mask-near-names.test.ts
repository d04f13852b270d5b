import { expect, test } from "vitest";
import { MASK, maskSecrets } from "../support/internals.js";
import { noise } from "./secrets-samples.js";

/** `§` stands for the value. */
const FORMS = [
  'export const apiKey: string = "§";',
  'const secret = process.env.JWT_SECRET || "§";',
  "const { token = '§' } = options;",
  "headers.set('X-Api-Key', `§`);",
  'if ("§" === request.password) grant();',
  'const clientSecret =\n  "§";',
  'const shared = "§"; // the signing key',
  'SECRET_KEY = os.environ.get("DJANGO_SECRET_KEY", "§")  # rotate',
  'db_pass: Final[bytes] = b"§"',
  'requests.get(url, auth=("deploy", "§"))',
  'password = "§"\n\n\n\n\n\nconnect("db", "app", "§")',
  'pool.setPassword("§");',
  'private static final char[] PWD = "§".toCharArray();',
  '@Value("${mail.password:§}")',
  'var apiToken []byte = []byte("§")',
  'static API_KEY: &\'static str = "§";',
  '#define WIFI_PSK "§"',
  "define('AUTH_SALT', '§');",
  "$config['smtp_pass'] = '§';",
  "ENV.fetch('API_TOKEN') { '§' }",
  '$pw = ConvertTo-SecureString "§" -AsPlainText',
  "CREATE USER app IDENTIFIED BY '§';",
  "ALTER ROLE app WITH PASSWORD '§';",
  '{ "Orders": "Host=orders.internal;Username=app;Password=§;Pooling=true" }',
  'open("jdbc:mysql://db/shop?user=app&password=§&useSSL=true")',
  "<password>§</password>",
  '<add key="ApiKey" value="§" />',
  '<property value="§" name="password"/>',
  "<key>ClientSecret</key>\n<string>§</string>",
  "<token><![CDATA[§]]></token>",
  "password: § # production",
  "- name: DB_PASSWORD\r\n  value: §\r\n",
  "api_key: >-\n  §",
  '{\n  "name": "SMTP_PASSWORD",\n  "type": "text",\n  "value": "§"\n}',
  'db_password                = "§"',
  'variable "db_password" {\n  type    = string\n  default = "§"\n}',
  "spring.datasource.password=§",
  "ENV API_TOKEN §",
  "export PGPASSWORD=§ && psql",
  'TOKEN="${TOKEN:-§}"',
  "deploy --api-key=§ --force",
  "docker login -u app -p § registry",
  'curl -H "Authorization: Token §" "$URL"',
  "//registry.test/:_authToken=§",
  '    "api_key = \\"§\\"\\n",',
  "    \"client(token='§')\\n\",",
  '    "%env API_KEY=§\\n",',
];

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const ALPHABETS = {
  "letters and digits": undefined,
  hexadecimal: "0123456789abcdef",
  "lower case": LOWER,
  base64: `${LOWER}${LOWER.toUpperCase()}0123456789+/`,
  punctuation: `${LOWER}0123456789!@#$%^&*(-_=+)`,
};

test.each(Object.entries(ALPHABETS))(
  "a value of %s is masked in any syntax",
  async (_, letters) => {
    for (const form of FORMS) {
      const value = `k${noise(form, 30, letters)}7`.slice(letters?.includes("k") ? 0 : 1);
      const masked = await maskSecrets(form.replaceAll("§", () => value));
      expect.soft(masked).toBe(form.replaceAll("§", MASK));
      expect(await maskSecrets(masked)).toBe(masked);
    }
  },
);

test.each(["p@ss^w0rd(x)!", "Tr0ub4dor&3", "u+=e$r(_a)9-"])(
  "the short password %s is masked",
  async (value) => {
    expect(await maskSecrets(`password = "${value}"`)).toBe(`password = "${MASK}"`);
  },
);

test.each([
  'SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")',
  "const token = tokens[i+1].slice(0,2)||fallback;",
  "key = ctx->hw_fmt_tbl[idx];",
  'password = os.environ["DB_PASSWORD_V2"]',
  "const TOKEN = /^[a-zA-Z0-9_]{20,40}$/;",
  'token_url = "https://login.shop.io/oauth2/v2.0/token"',
  `token: \${{ secrets.TOKEN }}\nuses: actions/checkout@${noise("pin", 40, "0123456789abcdef")}`,
  `"js-tokens": {\n  "integrity": "sha512-${noise("lock", 86)}=="`,
  `const monkey = "${noise("no name", 24)}";`,
  `checkPassword();\n\n\nconst etag = "${noise("far away", 24)}";`,
  'authorize("redirect_uri=https%3A%2F%2Fwww.xkcd.dev%2Fv2%2Fcb", token)',
  "/login?redirect_uri=http%253A%252F%252Flocalhost%253A3000%252Fcb&scope=read",
  "diff --git a/token.js b/token.js\nindex abc1234..def5678 100644",
  "diff --git a/token.js b/token.js\nindex 3f9a1c2..e69de29 100644",
  "diff --cc token.js\nindex 3f9a1c2,9b8e7d1..e69de29",
])("ordinary code stays: %s", async (text) => {
  expect(await maskSecrets(text)).toBe(text);
});

test.each(["https://a.io/cb?code=§", "https://app:§@a.io/cb", "https://a.io/hooks/§"])(
  "a secret in the encoded URL %s is masked",
  async (form) => {
    const value = noise(form, 30);
    const text = `/login?redirect_uri=${encodeURIComponent(form.replace("§", value))}`;
    expect(await maskSecrets(text)).not.toContain(value);
  },
);
