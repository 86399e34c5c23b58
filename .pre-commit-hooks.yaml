- id: touchjudge-lint
  name: touchjudge lint
  description: Find prose and code tells
  entry: touchjudge lint --fail-on warn
  language: python
  types_or: [markdown, mdx, rst, python, javascript, jsx, ts, tsx]
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: touchjudge-commit-message
  name: touchjudge lint (commit message)
  description: Find prose tells in a commit message
  entry: touchjudge lint --fail-on warn
  language: python
  stages: [commit-msg]
  minimum_pre_commit_version: 3.2.0
- id: touchjudge-review
  name: touchjudge review
  description: Find shortcuts and broken rules in the staged changes
  entry: touchjudge review --staged --fail-on warn
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
