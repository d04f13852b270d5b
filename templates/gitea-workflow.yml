# Reviews each pull request with Inquest, and replies to comments on it. Set these in the
# repository's settings for Actions:
#   variable INQUEST_REPOSITORY  owner/name of a repository on this server that holds Inquest
#   variable INQUEST_REF         the commit of it to use (optional)
#   variable INQUEST_MODEL       provider:id
#   secret   INQUEST_TOKEN       a token with write:repository, write:issue and read:user, of an
#                                account for Inquest that may write here (in an organisation, an
#                                administrator of this repository) and may read INQUEST_REPOSITORY
#   secret                       the provider's key; change its name in the last step to match
# For a merge gate, require the status `inquest`, which follows dismissals, and not this job.
name: Inquest

on:
  pull_request:
    types: [opened, synchronize, reopened]
  # Deleting a dismissal takes it back.
  issue_comment:
    types: [created, deleted]
  # A reply in a thread may start no workflow, so all open pull requests are also read regularly.
  schedule:
    - cron: "*/15 * * * *"

# A push cancels the review of the commits before it. A comment cancels nothing.
concurrency:
  group: inquest-${{ github.event_name == 'pull_request' && format('review-{0}', github.event.pull_request.number) || github.run_id }}
  cancel-in-progress: true

jobs:
  inquest:
    # A fork's own events get no secrets. Someone with write access has its pull request reviewed
    # by commenting `inquest review`.
    if: >-
      github.event_name != 'pull_request' && !github.event.issue ||
      github.event.issue.pull_request && !startsWith(github.event.comment.body, '<!-- inquest:') ||
      github.event_name == 'pull_request' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Require the variable that says where Inquest is
        if: ${{ !vars.INQUEST_REPOSITORY }}
        run: |
          echo "::error::Set the variable INQUEST_REPOSITORY to a repository that holds Inquest."
          exit 1

      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.INQUEST_REPOSITORY }}
          ref: ${{ vars.INQUEST_REF }}
          token: ${{ secrets.INQUEST_TOKEN }}
          path: inquest
          persist-credentials: false

      # A comment's job has the secrets even on a fork's pull request, so never check out its head.
      # Inquest reads the pull request from git's objects.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.sha || github.event.repository.default_branch }}
          path: project
          fetch-depth: 0
          persist-credentials: false

      - uses: ./inquest
        with:
          command: ${{ github.event_name == 'pull_request' && 'review' || 'respond' }}
          directory: project
          model: ${{ vars.INQUEST_MODEL }}
          # To run the project's tests in a sandbox, install its dependencies in a step above and
          # write true here. Nothing of a fork's is run either way.
          allow-commands: false
        env:
          GITEA_TOKEN: ${{ secrets.INQUEST_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
