# Reviews each merge request with Inquest. Set these as CI/CD variables:
#   INQUEST_GIT_URL  the git URL of a repository that holds Inquest
#   INQUEST_REF      the commit of it to use (optional)
#   INQUEST_MODEL    provider:id, and the provider's key in its own variable (masked)
#   GITLAB_TOKEN     a project access token with the Reporter role and the api scope (masked)
inquest:
  # GitLab makes no pipeline for a .post job alone, so this one only joins those that you have.
  # A merge request pipeline of its own would let a branch pipeline's failed tests merge.
  # Only if the project has no other job, change this to `test`.
  stage: .post
  image: node:22
  needs: []
  interruptible: true
  # A project with both kinds of pipeline must not publish twice at once.
  resource_group: inquest-$CI_COMMIT_REF_SLUG
  # The project's own set-up would run the merge request's code beside the keys.
  inherit:
    default: false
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
  variables:
    GIT_DEPTH: "0"
  script:
    - tool="$(mktemp -d)"
    - git clone --quiet -- "${INQUEST_GIT_URL:?Set it to a repository that holds Inquest}" "$tool"
    - git -C "$tool" checkout --quiet "${INQUEST_REF:-HEAD}"
    - (cd "$tool" && npm run build)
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
    - exit "$status"
  artifacts:
    when: always
    reports:
      codequality: inquest-quality.json
