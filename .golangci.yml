version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
  settings:
    staticcheck:
      # The defaults, less QF1005: math.Pow(x, 3) reads like the formula.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1005]
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
