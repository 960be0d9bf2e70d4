# Copy this to .github/workflows/ in a repository that has plumbline among its npm dependencies.
name: Evals

on: pull_request

permissions:
  contents: read

concurrency:
  group: evals-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # This checks out the pull request merged into its base, so the first parent is the base branch.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
      - run: npm ci

      # For an HTTP target, start your agent here.

      - name: Take the base branch's baseline, so that a change cannot grade itself
        run: git show HEAD^1:data/baseline.json > "$RUNNER_TEMP/baseline.json"

      - name: Gate
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: >-
          npm exec --no -- plumbline run --gate --baseline "$RUNNER_TEMP/baseline.json" --max-cost 5
          --report reports/verdict.md --report reports/junit.xml
          --report reports/verdict.json --report reports/cases.csv

      - name: Show the verdict on the run's page
        if: ${{ !cancelled() && hashFiles('reports/verdict.md') != '' }}
        run: cat reports/verdict.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: verdict
          path: reports/
