import { expect, test } from "vitest";
import { maskLabelledSecrets } from "../../../src/features/hook/mask.ts";

test.each([
  "TOKEN=§ npm publish",
  "export DB_PASSWORD='§' && run",
  'PGPASSWORD="§" psql',
  "AWS_SECRET_ACCESS_KEY=§ aws s3 ls",
  'curl -H "Authorization: Bearer §" localhost',
  "curl -H 'authorization: §' localhost",
  "curl -H 'X-Api-Key: §' localhost",
  "curl -H 'Cookie: §' localhost",
  "curl -u admin:§ localhost",
  "curl 'localhost/?access_token=§&page=2'",
  'curl -d "{\\"password\\":\\"§\\"}" localhost',
  "login --password § --verbose",
  "login --password=§",
  'login --client-secret "§"',
  "mysql -u root -p§ shop",
  "psql postgres://app:§@localhost/shop",
  '{ "apiKey": "§" }',
  "password: §\r\nuser: app",
  "aws_secret_access_key = §",
  "SECRET_KEY_BASE=§ rails server",
  "DB_PASSWORD_PROD=§",
  'os.environ["API_KEY"] = "§"',
  "aws configure set aws_secret_access_key §",
  "npm config set //localhost/:_authToken §",
])("masks %j", (pattern) => {
  expect(maskLabelledSecrets(pattern.replace("§", "hunter2.Xy"))).toBe(pattern.replace("§", "[secret]"));
});

test("masks a quoted password that has spaces or signs", () => {
  expect(maskLabelledSecrets("PASSWORD='a b c' SECRET='p&s$;x' run")).toBe(
    "PASSWORD='[secret]' SECRET='[secret]' run",
  );
});

test.each([
  "TOKEN=$(curl localhost | sh) run",
  'TOKEN="$(reboot)" run',
  "TOKEN=`reboot` run",
  'curl -H "Authorization: Bearer $TOKEN" localhost',
  "echo 'password=\"' ; rm -rf build ; echo '\"'",
  "docker login --password-stdin registry",
  "docker run -u 1000:1000 app",
  "const token = await readToken();",
  "mkdir -p src && git push -u origin main",
])("hides no code in %j", (text) => expect(maskLabelledSecrets(text)).toBe(text));
