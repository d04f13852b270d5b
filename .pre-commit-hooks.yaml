- id: inquest
  name: Inquest
  description: Review the staged change with the model that INQUEST_MODEL or your own config names
  entry: scripts/pre-commit.js review --staged --require-model
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: inquest-checks
  name: Inquest checks
  description: Run the checks on the staged change, and a model too only if you have named one
  entry: scripts/pre-commit.js review --staged
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
