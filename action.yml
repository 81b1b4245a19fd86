name: membound
description: Check a crate's harnesses with membound, and annotate the lines that fail.

inputs:
  args:
    description: More arguments for `cargo membound`, quoted as in a shell.
    default: ''
  working-directory:
    description: Where the package or workspace is.
    default: .
  partition:
    description: The part of the harnesses to check, as I/N. By default, all of them.
    default: ''
  merge:
    description: Check nothing, but join the `report.json` files below this directory.
    default: ''

outputs:
  reports:
    description: The directory with report.json, report.sarif, report.xml and report.html.
    value: ${{ steps.places.outputs.reports }}

runs:
  using: composite
  steps:
    - id: places
      name: Choose directories and cache keys
      shell: bash
      env:
        VARIANT: ${{ inputs.working-directory }} ${{ inputs.args }} ${{ inputs.partition }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Cargo.* cargo-membound engine harness-macros runtime-stubs -type f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum | cut -c1-16)
        variant=$(echo "$GITHUB_JOB $VARIANT" | sha256sum | cut -c1-16)
        {
          echo "tool=membound-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$sources"
          echo "results=membound-results-$RUNNER_ARCH-$variant"
          echo "reports=$(mktemp -d "$RUNNER_TEMP/membound-reports.XXXXXX")"
        } >> "$GITHUB_OUTPUT"

    - id: tool
      name: Restore membound
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/membound-tool
        key: ${{ steps.places.outputs.tool }}

    - name: Build membound
      if: steps.tool.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        tool=$RUNNER_TEMP/membound-tool
        cargo install --locked --path cargo-membound --root "$tool"
        XDG_CACHE_HOME=$tool "$tool/bin/cargo-membound" setup

    # Saved now, because a failing harness would skip a step that saves at the job's end.
    - name: Save membound
      if: steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/membound-tool
        key: ${{ steps.places.outputs.tool }}

    - name: Restore earlier verdicts
      if: inputs.merge == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/membound-target/membound/results
        key: ${{ steps.places.outputs.results }}-${{ github.sha }}
        restore-keys: ${{ steps.places.outputs.results }}-

    - name: Run membound
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        PARTITION: ${{ inputs.partition }}
        MERGE: ${{ inputs.merge }}
        REPORTS: ${{ steps.places.outputs.reports }}
      run: |
        export XDG_CACHE_HOME=$RUNNER_TEMP/membound-tool
        export CARGO_TARGET_DIR=$RUNNER_TEMP/membound-target
        words=()
        formats=(--format json --output "$REPORTS/report.json"
                 --format sarif --output "$REPORTS/report.sarif"
                 --format junit --output "$REPORTS/report.xml"
                 --format html --output "$REPORTS/report.html")
        if [[ -n $MERGE ]]; then
          mapfile -d '' parts < <(cd "$GITHUB_WORKSPACE" && find "$(realpath "$MERGE")" -name report.json -print0)
          words+=(merge "${parts[@]}")
        elif [[ -n $PARTITION ]]; then
          words+=(--partition "$PARTITION")
        fi
        if [[ -z $MERGE ]]; then
          formats+=(--format github)
        else
          # The partitions have annotated their findings, and left coverage to the merge.
          formats+=(--format github --output "$RUNNER_TEMP/membound-annotations")
          trap 'grep -s "^::[a-z]* [^:]*title=membound%3A unreached::" "$RUNNER_TEMP/membound-annotations" || true' EXIT
        fi
        # xargs undoes the quoting, and expands nothing.
        xargs --no-run-if-empty printf '%s\0' <<< "$ARGS" > "$RUNNER_TEMP/membound-args"
        mapfile -d '' more < "$RUNNER_TEMP/membound-args"
        "$XDG_CACHE_HOME/bin/cargo-membound" "${words[@]}" "${formats[@]}" "${more[@]}"

    - name: Save the verdicts
      if: ${{ !cancelled() && inputs.merge == '' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/membound-target/membound/results
        key: ${{ steps.places.outputs.results }}-${{ github.sha }}
