name: Nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: nightly
env:
  # Set this repository variable to a runner's label, and the CUDA stacks run there.
  GPU_RUNNER: ${{ vars.GPU_RUNNER }}
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - id: plan
        run: |
          matrix=$(gnnrepro nightly plan --gpu-runner "$GPU_RUNNER")
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  # These jobs run packages that were published hours ago, so they get no token that can write.
  stack:
    needs: plan
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    name: ${{ matrix.stack }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: gnnrepro run "$STACK" --results results/ -- --seed "$GITHUB_RUN_NUMBER"
        env:
          STACK: ${{ matrix.stack }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.stack }}
          path: results/
          overwrite: true

  merge:
    needs: stack
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: results
          merge-multiple: true
      - uses: actions/cache/restore@v4
        with:
          path: night
          key: night-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: night-
      - run: >-
          gnnrepro nightly merge --gpu-runner "$GPU_RUNNER"
          --results results --previous night/merged.json --out night --update-issue
        env:
          GH_TOKEN: ${{ github.token }}
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: night
          key: night-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: night
          path: night/
          overwrite: true
