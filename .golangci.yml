version: "2"

run:
  build-tags: [browser, chaos, clients, dist, mirror, upgrade]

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
    # Within internal/: cli -> app -> api, worker, sample, telemetry. Only tests, the benchmark and the example import testkit.
    depguard:
      rules:
        domain:
          files: ["${base-path}/domain/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/homefeed-bff/homefeed/domain
            - github.com/alitto/pond/v2
            - github.com/cenkalti/backoff/v5
            - github.com/cespare/xxhash/v2
            - github.com/rivo/uniseg
            - github.com/segmentio/encoding/json
            - golang.org/x/sync
            - golang.org/x/text
          deny:
            - { pkg: net/http, desc: the domain knows no transport }
            - { pkg: database/sql, desc: the domain reaches storage through its ports }
        migrations:
          files: ["${base-path}/migrations/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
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
        graphql:
          files: ["${base-path}/graph/**", "${base-path}/resolvers/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal, desc: internal/app hands in what the API needs }
            - { pkg: github.com/homefeed-bff/homefeed/storage, desc: the API calls the domain }
            - { pkg: github.com/homefeed-bff/homefeed/migrations, desc: the API calls the domain }
            - { pkg: github.com/jackc/pgx, desc: the API calls the domain }
            - { pkg: github.com/redis/go-redis, desc: the API calls the domain }
        wired:
          files: ["${base-path}/internal/api/**", "${base-path}/internal/worker/**", "${base-path}/internal/telemetry/**", "${base-path}/internal/sample/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal/app, desc: the wiring hands in what a package needs }
        cli:
          files: ["${base-path}/internal/**", "!${base-path}/internal/cli/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal/cli, desc: nothing but server.go imports the commands }
        api:
          files: ["${base-path}/internal/api/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal/worker, desc: a request calls the domain }
            - { pkg: github.com/homefeed-bff/homefeed/internal/sample, desc: the wiring adds the demo's routes }
            - { pkg: github.com/homefeed-bff/homefeed/storage, desc: a request calls the domain }
            - { pkg: github.com/homefeed-bff/homefeed/migrations, desc: a request calls the domain }
            - { pkg: github.com/jackc/pgx, desc: a request calls the domain }
            - { pkg: github.com/redis/go-redis, desc: a request calls the domain }
        worker:
          files: ["${base-path}/internal/worker/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal/api, desc: background work answers no request }
            - { pkg: github.com/homefeed-bff/homefeed/internal/sample, desc: the wiring starts the demo's work }
            - { pkg: github.com/homefeed-bff/homefeed/graph, desc: background work calls the domain }
            - { pkg: github.com/homefeed-bff/homefeed/resolvers, desc: background work calls the domain }
        telemetry:
          files: ["${base-path}/internal/telemetry/**", "!$test"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal/worker, desc: telemetry is told what happened }
            - { pkg: github.com/homefeed-bff/homefeed/internal/sample, desc: telemetry is told what happened }
            - { pkg: github.com/homefeed-bff/homefeed/storage, desc: telemetry is told what happened }
        testkit:
          files: ["$all", "!$test", "!${base-path}/internal/testkit/**", "!${base-path}/bench/**", "!${base-path}/examples/**"]
          deny:
            - { pkg: github.com/homefeed-bff/homefeed/internal/testkit, desc: only tests import it }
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
