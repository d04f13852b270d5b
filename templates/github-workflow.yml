# Reviews each pull request with Inquest. Set these in the repository's settings for Actions:
#   variable INQUEST_REPOSITORY  owner/name of a repository that holds Inquest
#   variable INQUEST_REF         the commit of it to use (optional)
#   variable INQUEST_MODEL       provider:id
#   secret                       the provider's key; change its name in the last step to match
name: Inquest

# A fork's pull request gets no secrets, so its review fails for want of a key. To review those
# too, at your cost, write pull_request_target here. No step runs the pull request's code.
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: inquest-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Require the variable that says where Inquest is
        if: ${{ !vars.INQUEST_REPOSITORY }}
        run: |
          echo "::error::Set the variable INQUEST_REPOSITORY to a repository that holds Inquest."
          exit 1

      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.INQUEST_REPOSITORY }}
          ref: ${{ vars.INQUEST_REF }}
          path: inquest
          persist-credentials: false

      # Only the base is checked out. Inquest reads the pull request from git's objects.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: project
          fetch-depth: 0
          persist-credentials: false

      - uses: ./inquest
        with:
          directory: project
          model: ${{ vars.INQUEST_MODEL }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
