id: no-select-star
language: [typescript, javascript]
severity: warning
message: This query selects every column, so a new one reaches its callers unasked
note: Name the columns.
ignores: ["**/migrations/**"]
rule:
  kind: string_fragment
  regex: (?i)\bselect\s+\*\s+from\b
examples:
  invalid:
    - db.query("SELECT * FROM orders WHERE id = $1", [id]);
    - db.query(`select * from orders`);
  valid:
    - db.query("SELECT id, total FROM orders");
    - db.query("SELECT count(*) FROM orders");
