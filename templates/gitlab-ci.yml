# Reviews each merge request with Inquest, and replies to comments on it. Set these as CI/CD
# variables, unprotected, since a merge request's branch needs them:
#   INQUEST_GIT_URL  the git URL of a repository that holds Inquest
#   INQUEST_REF      the commit of it to use (optional)
#   INQUEST_MODEL    provider:id, and the provider's key in its own variable (masked)
#   GITLAB_TOKEN     a token with the api scope and the Developer role (masked): a project access
#                    token or, on gitlab.com's free plan, the personal one of an account for Inquest
.inquest:
  # GitLab makes no pipeline for .post jobs alone, so these only join those that you have.
  # A merge request pipeline of their own would let a branch pipeline's failed tests merge.
  # Only if the project has no other job, change this to `test`.
  stage: .post
  image: node:22
  needs: []
  # The project's own set-up would run the merge request's code beside the keys.
  inherit:
    default: false
  variables:
    GIT_DEPTH: "0"
  before_script:
    - tool="$(mktemp -d)"
    - git clone --quiet -- "${INQUEST_GIT_URL:?Set it to a repository that holds Inquest}" "$tool"
    - git -C "$tool" checkout --quiet "${INQUEST_REF:-HEAD}"
    - (cd "$tool" && npm run build)

# The name `inquest` is left to the commit status, which joins the same pipeline.
inquest-review:
  extends: .inquest
  interruptible: true
  # A project with both kinds of pipeline must not publish twice at once.
  resource_group: inquest-$CI_COMMIT_REF_SLUG
  rules:
    # A fork writes its own pipeline, so it must never be given these variables.
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
    - if: $CI_COMMIT_BRANCH == null || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: never
    - if: $CI_COMMIT_REF_PROTECTED == "true" && $CI_OPEN_MERGE_REQUESTS == null
      when: never
    # Opening a merge request starts no branch pipeline, so a branch is reviewed before it has one.
    - if: $INQUEST_GIT_URL
    # A fork's own pipeline has none of the variables. The job says so, and does not block it.
    - when: on_success
      allow_failure: true
  allow_failure:
    exit_codes: 10
  script:
    - |
      if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        set -- --publish
      elif [ -n "${CI_OPEN_MERGE_REQUESTS:-}" ]; then
        request="${CI_OPEN_MERGE_REQUESTS%%,*}"
        set -- --publish --pr "$CI_SERVER_URL/${request%!*}/-/merge_requests/${request##*!}"
      else
        set -- --base "origin/$CI_DEFAULT_BRANCH"
      fi
    - status=0
    - node "$tool/dist/cli/bin.js" review "$@" --require-model --format gitlab --output inquest-quality.json || status=$?
    - node "$tool/dist/cli/bin.js" show || true
    # A dismissal can turn the commit status, but not a job that has failed. So the job leaves the
    # blocking to the status, once it has seen that status fail in this very pipeline.
    - |
      if [ "$status" -eq 1 ] && node --input-type=module -e '
        const { CI_API_V4_URL, CI_PROJECT_ID, CI_COMMIT_SHA, CI_PIPELINE_ID, GITLAB_TOKEN } = process.env;
        const commit = `${CI_API_V4_URL}/projects/${CI_PROJECT_ID}/repository/commits/${CI_COMMIT_SHA}`;
        const headers = { authorization: `Bearer ${GITLAB_TOKEN}` };
        const statuses = await (await fetch(`${commit}/statuses?name=inquest`, { headers })).json();
        const blocks = (it) => it.status === "failed" && String(it.pipeline_id) === CI_PIPELINE_ID;
        process.exit(statuses.some(blocks) ? 0 : 1);
      ' 2>/dev/null; then
        status=10
      fi
    - exit "$status"
  artifacts:
    when: always
    reports:
      codequality: inquest-quality.json

# GitLab starts no pipeline for a comment. Add a pipeline schedule for the default branch with the
# variable INQUEST_RESPOND=true. If you keep your other jobs out of that pipeline, give this job
# one of your stages, or GitLab will not make it.
inquest-respond:
  extends: .inquest
  resource_group: inquest-respond
  rules:
    - if: $INQUEST_RESPOND == "true" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - node "$tool/dist/cli/bin.js" respond

# The Code Quality widget shows nothing unless the target branch has a report to compare with. A
# review reports only what its change brings, so that report is empty.
inquest-baseline:
  extends: .inquest
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true" && $CI_OPEN_MERGE_REQUESTS == null
  variables:
    GIT_STRATEGY: none
  before_script: []
  script:
    - echo '[]' > inquest-quality.json
  artifacts:
    reports:
      codequality: inquest-quality.json
