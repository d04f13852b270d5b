# yaml-language-server: $schema=../../schemas/config.schema.json
stackNotes:
  - paths: ["**/migrations/**"]
    text: Migrations run while the previous release still serves traffic.
slugs: [missing-tenant-filter, unbounded-list, retry-without-idempotency]
thresholds:
  severity:
    simplification: medium
