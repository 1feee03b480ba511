schema:
  - graph/*.graphqls

exec:
  filename: graph/exec.gen.go
  package: graph

federation:
  filename: graph/federation.gen.go
  package: graph
  version: 2
  options:
    entity_resolver_multi: true

model:
  filename: graph/model/models.gen.go
  package: model

# A GraphQL type is bound to the type of the same name in graph/model, usually an alias of a domain type.
# A field that the Go type lacks needs a resolver. Those are written by hand, in resolvers/.
autobind:
  - github.com/homefeed-bff/homefeed/graph/model

models:
  ID:
    model:
      - github.com/99designs/gqlgen/graphql.ID
      - github.com/homefeed-bff/homefeed/graph/model.NumericID
  Int:
    model:
      - github.com/homefeed-bff/homefeed/graph/model.Int
      - github.com/99designs/gqlgen/graphql.Int64
  DateTime:
    model: github.com/homefeed-bff/homefeed/graph/model.DateTime
  JSON:
    model: github.com/homefeed-bff/homefeed/graph/model.PublicJSON
  FollowingTab:
    fields:
      newsGroups: { resolver: true }
  Post:
    fields:
      text: { fieldName: WholeText }
  Audio:
    fields:
      detail: { fieldName: WholeDetail }
  Photo:
    fields:
      detail: { fieldName: WholeDetail }
  LiveRoom:
    fields:
      genderRestriction: { fieldName: ShownRestriction }

nullable_input_omittable: true
omit_complexity: true
omit_getters: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true
