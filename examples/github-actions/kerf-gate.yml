# Copy to .github/workflows/. It builds a pull request and its merge base, and times both on one
# GPU. It needs no secret, and a runner on which kerf is installed.
#
# A pull request's code runs on that machine. In a public repository, require approval for
# workflows from forks.
name: Performance gate

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: kerf-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # Your executable, below its build folder: a kerf suite, Google Benchmark or NVBench.
  BENCHMARK: my_kernels

jobs:
  gate:
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Check out the merge base
        env:
          TARGET: ${{ github.event.pull_request.base.sha }}
        run: |
          rm -rf base gate
          git -C new worktree prune
          git -C new worktree add --detach ../base "$(git -C new merge-base "$TARGET" HEAD)"

      - name: Build both
        run: |
          for side in base new; do
            cmake -S "$side" -B "$side/build" -DCMAKE_BUILD_TYPE=Release
            cmake --build "$side/build" --parallel "$(nproc)"
          done

      - name: Time both
        run: |
          mkdir gate
          policy=()
          if [ -f new/kerf-policy.json ]; then policy=(--policy new/kerf-policy.json); fi
          kerf ab "base/build/$BENCHMARK" "new/build/$BENCHMARK" "${policy[@]}" \
            --json gate/comparison.json --markdown gate/summary.md --junit gate/junit.xml

      - name: Show the result
        if: ${{ !cancelled() && hashFiles('gate/summary.md') != '' }}
        run: cat gate/summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: kerf-gate
          path: gate
