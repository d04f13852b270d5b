# Reviews each merge request with Inquest. Set these as CI/CD variables:
#   INQUEST_GIT_URL  the git URL of a repository that holds Inquest
#   INQUEST_REF      the commit of it to use (optional)
#   INQUEST_MODEL    provider:id, and the provider's key in its own variable (masked)
#   GITLAB_TOKEN     a project access token with the Reporter role and the api scope (masked)
inquest:
  stage: test
  image: node:22
  needs: []
  interruptible: true
  # The project's own set-up would run the merge request's code beside the keys.
  inherit:
    default: false
  rules:
    # A fork writes its own pipeline, so it must never be given these variables.
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  variables:
    GIT_DEPTH: "0"
  script:
    - tool="$(mktemp -d)"
    - git clone --quiet -- "${INQUEST_GIT_URL:?Set it to a repository that holds Inquest}" "$tool"
    - git -C "$tool" checkout --quiet "${INQUEST_REF:-HEAD}"
    - (cd "$tool" && npm run build)
    - status=0
    - node "$tool/dist/cli/bin.js" review --publish --require-model --format gitlab --output inquest-quality.json || status=$?
    - node "$tool/dist/cli/bin.js" show || true
    - exit "$status"
  artifacts:
    when: always
    reports:
      codequality: inquest-quality.json
