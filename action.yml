name: Inquest
description: Review a pull request and publish the findings on it, or reply to its comments
branding:
  icon: search
  color: gray-dark

inputs:
  model:
    description: The model, as provider:id. Give its key to the step in the provider's variable.
    required: true
  command:
    description: review, or respond to reply to comments and apply dismissals
    default: review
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
    description: >-
      Run the project's checks, and its tests in a sandbox, unless the pull request is a fork's.
      Install the project's dependencies first.
    default: "false"
  resolve-fixed:
    description: >-
      With the command `review`, also resolve the threads of fixed findings. It needs `contents`
      write permission.
    default: "false"

runs:
  using: composite
  steps:
    - name: Note the job's PATH
      id: job
      shell: bash
      run: |
        path=$PATH
        if [ "$RUNNER_OS" = Windows ]; then path=$(cygpath --windows --path "$PATH"); fi
        echo "path=$path" >> "$GITHUB_OUTPUT"

    - uses: actions/setup-node@v7
      with:
        node-version: 22
        package-manager-cache: false

    # The job's PATH goes in front again, so that the project's tests and the job's later steps
    # keep the Node that they had.
    - name: Build Inquest
      id: build
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        JOB_PATH: ${{ steps.job.outputs.path }}
      run: |
        echo "$JOB_PATH" >> "$GITHUB_PATH"
        echo "node=$(node -p process.execPath)" >> "$GITHUB_OUTPUT"
        npm run build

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
        if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
          as_root sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0 || true
        fi

    # Inputs pass through the environment, so that none can become shell code.
    - name: Run Inquest
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INQUEST_MODEL: ${{ inputs.model }}
        INQUEST_NODE: ${{ steps.build.outputs.node }}
        COMMAND: ${{ inputs.command }}
        LEVEL: ${{ inputs.level }}
        FAIL_ON: ${{ inputs.fail-on }}
        BUDGET_USD: ${{ inputs.budget-usd }}
        ALLOW_COMMANDS: ${{ inputs.allow-commands }}
        RESOLVE_FIXED: ${{ inputs.resolve-fixed }}
      run: |
        inquest() { "$INQUEST_NODE" "$GITHUB_ACTION_PATH/dist/cli/bin.js" "$@"; }
        set -- \
          ${LEVEL:+"--level=$LEVEL"} \
          ${FAIL_ON:+"--fail-on=$FAIL_ON"} \
          ${BUDGET_USD:+"--budget-usd=$BUDGET_USD"}
        if [ "$ALLOW_COMMANDS" = true ]; then set -- "$@" --allow-commands; fi
        case "$COMMAND" in
          review) ;;
          respond) inquest respond "$@"; exit ;;
          *) echo "::error::The input command must be review or respond."; exit 2 ;;
        esac
        status=0
        inquest review --publish --require-model "$@" || status=$?
        # After exit 2 there may be no run to publish.
        if [ "$RESOLVE_FIXED" = true ] && [ "$status" -ne 2 ]; then
          inquest publish --resolve-fixed || status=$((status ? status : $?))
        fi
        exit "$status"
