name: touchjudge review
description: Flags shortcuts and broken project rules in a pull request. Check out with fetch-depth 0.
inputs:
  base:
    description: The revision to compare with. By default, the pull request's base branch.
    default: ""
  fail-on:
    description: Fail at this action or above (note, warn, escalate or halt). Empty never fails.
    default: escalate
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      id: python
      with:
        python-version: "3.11"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/touchjudge"
        "$RUNNER_TEMP/touchjudge/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        review() { "$RUNNER_TEMP/touchjudge/bin/touchjudge" review ${BASE:+"--base=$BASE"} "$@"; }
        review --format markdown >> "$GITHUB_STEP_SUMMARY"
        review --format github ${FAIL_ON:+"--fail-on=$FAIL_ON"}
