name: gnnrepro gate
description: Says whether a pull request's bump of torch, DGL or PyG is safe, by testing its base commit against its head.
inputs:
  stack:
    description: A requirements or conda file, or a folder with a uv or Poetry lock, relative to the repository's top.
    default: "."
  tests:
    description: Your own pytest tests, to gate beside the suite.
  waivers:
    description: A waivers file.
  only:
    description: The APIs that you use, separated by spaces.
runs:
  using: composite
  steps:
    - if: ${{ !github.event.pull_request }}
      shell: bash
      run: echo "::error::The gate compares a pull request's base with its head, and this event is none." && exit 2
    - uses: actions/checkout@v4
      with:
        ref: ${{ github.event.pull_request.base.sha }}
        path: .gnnrepro/base
        persist-credentials: false
    - uses: actions/checkout@v4
      with:
        ref: ${{ github.event.pull_request.head.sha }}
        path: .gnnrepro/head
        persist-credentials: false
    - uses: actions/setup-python@v5
      id: python
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      working-directory: .gnnrepro/head
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        STACK: ${{ inputs.stack }}
        TESTS: ${{ inputs.tests }}
        WAIVERS: ${{ inputs.waivers }}
        ONLY: ${{ inputs.only }}
      run: |
        "$PYTHON" -m venv ../tool && ../tool/bin/pip install -q "$GITHUB_ACTION_PATH"
        options=(${TESTS:+"--tests=$TESTS"} ${WAIVERS:+"--waivers=$WAIVERS"})
        read -ra apis <<< "$ONLY"
        for api in "${apis[@]}"; do options+=("--only=$api"); done
        code=0
        ../tool/bin/gnnrepro gate "../base/$STACK" "./$STACK" "${options[@]}" --markdown ../verdict.md || code=$?
        if [ -f ../verdict.md ]; then cat ../verdict.md >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$code"
