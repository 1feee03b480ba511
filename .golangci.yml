version: "2"

run:
  build-tags: [browser, chaos, clients, dist]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupword
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - fatcontext
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usetesting
    - wastedassign

  settings:
    # Imports point one way:
    #   server.go -> internal/ -> resolvers/ -> graph/ -> domain/
    #                internal/ -> storage/ -> domain/, migrations/
    depguard:
      rules:
        domain:
          files: ["${base-path}/domain/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/homefeed-bff/homefeed/domain
            - github.com/rivo/uniseg
            - golang.org/x/sync
          deny:
            - { pkg: net/http, desc: the domain knows no transport }
            - { pkg: database/sql, desc: the domain reaches storage through its ports }
        storage:
          files: ["${base-path}/storage/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/graph, desc: storage implements the domain's ports only }
            - { pkg: github.com/homefeed-bff/homefeed/resolvers, desc: storage implements the domain's ports only }
            - { pkg: github.com/homefeed-bff/homefeed/internal, desc: storage implements the domain's ports only }
        graph:
          files: ["${base-path}/graph/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/resolvers, desc: resolvers import graph }
        api:
          files: ["${base-path}/graph/**", "${base-path}/resolvers/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal, desc: internal/app hands in what the API needs }
            - { pkg: github.com/homefeed-bff/homefeed/storage, desc: the API calls the domain }
            - { pkg: github.com/jackc/pgx, desc: the API calls the domain }
            - { pkg: github.com/redis/go-redis, desc: the API calls the domain }
    dupword:
      comments-only: true # SQL and Lua repeat words
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets: [std-error-handling]
    rules:
      # Test helpers take t first, and close the bodies of the answers that they return.
      - path: _test\.go
        linters: [bodyclose, noctx, unparam]
      # These aliases are described in the schema.
      - path: ^graph/model/
        linters: [revive]
        text: comment on exported type

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/homefeed-bff/homefeed]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
