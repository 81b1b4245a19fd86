# Three jobs share the harnesses, and a fourth passes only if all of them were proved.
# Set the variables MEMBOUND_URL and MEMBOUND_REVISION to membound's repository and a commit of it.
# `unprotect` lets merge requests read the caches that the protected default branch has written.
.membound:
  image: rust:1
  stage: test
  variables:
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.membound
  before_script:
    - export PATH="$XDG_CACHE_HOME/bin:$PATH"
    - |
      if ! cargo membound setup --offline; then
        apt-get update && apt-get install --yes python3-pip
        cargo install --locked --root "$XDG_CACHE_HOME" \
          --git "$MEMBOUND_URL" --rev "$MEMBOUND_REVISION" cargo-membound
        cargo membound setup
      fi
  cache:
    - &tool
      key: membound-$MEMBOUND_REVISION
      paths: [.membound]
      unprotect: true
      when: always

membound-part:
  extends: .membound
  parallel: 3
  script:
    - cargo membound --workspace --partition "$CI_NODE_INDEX/$CI_NODE_TOTAL"
        --format json --output "parts/$CI_NODE_INDEX.json"
  cache:
    - *tool
    - key: membound-results-$CI_NODE_INDEX-$CI_COMMIT_REF_SLUG
      fallback_keys: [membound-results-$CI_NODE_INDEX-$CI_DEFAULT_BRANCH]
      paths: [target/membound/results]
      unprotect: true
      when: always
  artifacts:
    when: always
    paths: [parts]

membound:
  extends: .membound
  needs: [membound-part]
  when: always
  script:
    - cargo membound merge parts/*.json
        --format junit --output membound.xml --format html --output membound.html
  artifacts:
    when: always
    paths: [membound.html]
    reports:
      junit: membound.xml
