# Reviews each pull request with Inquest, and replies to comments on it. Set these in the
# repository's settings for Actions:
#   variable INQUEST_REPOSITORY  owner/name of a repository that holds Inquest
#   variable INQUEST_REF         the commit of it to use (optional)
#   secret   INQUEST_READ_TOKEN  a token that may read that repository (only if it is private)
#   variable INQUEST_MODEL       provider:id
#   secret                       the provider's key; change its name in the last step to match
# For a merge gate, require the status `inquest`, which follows dismissals, and not this job.
name: Inquest

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  # Deleting a dismissal takes it back.
  issue_comment:
    types: [created, deleted]
  pull_request_review_comment:
    types: [created, deleted]

permissions:
  contents: read
  issues: read
  pull-requests: write
  statuses: write

# A push cancels the review of the commits before it. A comment cancels nothing.
concurrency:
  group: inquest-${{ github.event_name == 'pull_request' && format('review-{0}', github.event.pull_request.number) || github.run_id }}
  cancel-in-progress: true

jobs:
  inquest:
    # A comment's job has another name, so that its success cannot pass for the review's.
    name: ${{ github.event_name == 'pull_request' && 'review' || 'respond' }}
    # A fork's own events get no secrets. Someone with write access has its pull request reviewed
    # by commenting `inquest review`.
    if: >-
      !startsWith(github.event.comment.body, '<!-- inquest:') && (
        github.event.issue.pull_request &&
        (contains(github.event.comment.body, 'inquest') || contains(github.event.comment.body, '@'))
        ||
        github.event.pull_request.head.repo.full_name == github.repository &&
        (github.event.comment || !github.event.pull_request.draft)
      )
    # The jobs of one pull request take turns, since each rewrites its summary. Without `queue`, a
    # new comment would cancel a review that is waiting. Delete that line if your server refuses it.
    concurrency:
      group: inquest-turn-${{ github.event.pull_request.number || github.event.issue.number }}
      queue: max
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
          token: ${{ secrets.INQUEST_READ_TOKEN || github.token }}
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
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
