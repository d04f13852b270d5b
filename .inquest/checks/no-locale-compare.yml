id: no-locale-compare
language: typescript
severity: error
message: localeCompare orders by the machine's locale
note: Use compareText from src/support/lists.ts, so that task keys and reports are the same everywhere.
files: ["src/**"]
rule:
  pattern: $TEXT.localeCompare($OTHER)
examples:
  invalid:
    - names.sort((a, b) => a.localeCompare(b));
  valid:
    - names.sort(compareText);
    - 'version.localeCompare(oldest, "en", { numeric: true });'
