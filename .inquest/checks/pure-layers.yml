id: pure-layers
language: typescript
severity: error
message: A pure layer reads the clock, randomness or the environment
note: Have the engine read it, and pass it in with the snapshot.
files: ["src/{review,fix/workflow,formats}/**"]
rule:
  any:
    - pattern: Date.now()
    - pattern: new Date()
    - pattern: Math.random()
    - pattern: process.env
examples:
  invalid:
    - const started = Date.now();
    - const today = new Date().toISOString();
    - const pick = Math.random();
    - const plain = process.env.NO_COLOR;
  valid:
    - const day = new Date(snapshot.date);
