name: Inquest
description: Review a pull request, and publish the findings on it
branding:
  icon: search
  color: gray-dark

inputs:
  model:
    description: The model, as provider:id. Give its key to the step in the provider's variable.
    required: true
  token:
    description: A token that may read the repository and write to its pull requests
    default: ${{ github.token }}
  directory:
    description: A checkout of the repository with its whole history
    default: .
  level:
    description: inline, low, medium, high or max. The default is the project's setting.
  fail-on:
    description: critical, high, medium, low or never. The default is the project's setting.
  budget-usd:
    description: The most that one review may cost
  allow-commands:
    description: Run the project's checks, and its tests in a sandbox. Install its dependencies first.
    default: "false"
  resolve-fixed:
    description: Also resolve the threads of fixed findings. It needs `contents` write permission.
    default: "false"

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22

    - name: Build Inquest
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm run build

    # Ubuntu 24.04 restricts the user namespaces that the sandbox needs. If this step cannot help,
    # the review still runs, and its report says why no test did.
    - name: Prepare the sandbox
      if: inputs.allow-commands == 'true' && runner.os == 'Linux'
      shell: bash
      run: |
        as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo -n "$@"; fi; }
        if ! command -v bwrap >/dev/null; then
          as_root sh -c 'apt-get update -qq && apt-get install -y -qq bubblewrap' || true
        fi
        if [ "$RUNNER_ENVIRONMENT" = github-hosted ]; then
          as_root sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0 || true
        fi

    # Inputs pass through the environment, so that none can become shell code.
    - name: Review
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INQUEST_MODEL: ${{ inputs.model }}
        LEVEL: ${{ inputs.level }}
        FAIL_ON: ${{ inputs.fail-on }}
        BUDGET_USD: ${{ inputs.budget-usd }}
        ALLOW_COMMANDS: ${{ inputs.allow-commands == 'true' && 'yes' || '' }}
        RESOLVE_FIXED: ${{ inputs.resolve-fixed }}
      run: |
        inquest() { node "$GITHUB_ACTION_PATH/dist/cli/bin.js" "$@"; }
        status=0
        inquest review --publish --require-model \
          ${ALLOW_COMMANDS:+--allow-commands} \
          ${LEVEL:+"--level=$LEVEL"} \
          ${FAIL_ON:+"--fail-on=$FAIL_ON"} \
          ${BUDGET_USD:+"--budget-usd=$BUDGET_USD"} || status=$?
        # After exit 2 there may be no run to publish.
        if [ "$RESOLVE_FIXED" = true ] && [ "$status" -ne 2 ]; then
          inquest publish --resolve-fixed || status=$((status ? status : $?))
        fi
        exit "$status"
