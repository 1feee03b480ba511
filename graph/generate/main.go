// Command generate runs gqlgen with the plugin that writes graph/plain/plain.gen.go. Run it at the repository's root.
package main

import (
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/codegen/templates"
	"github.com/vektah/gqlparser/v2/ast"
)

//go:embed plain.gotpl
var plainTemplate string

func main() {
	log.SetOutput(io.Discard) // gqlgen notes every field that needs a resolver
	cfg, err := config.LoadConfig("gqlgen.yml")
	if err == nil {
		err = api.Generate(cfg, api.AddPlugin(plainPlugin{}))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type plainPlugin struct{}

func (plainPlugin) Name() string { return "plain" }

func (plainPlugin) GenerateCode(data *codegen.Data) error {
	return templates.Render(templates.Options{
		PackageName: "plain", Filename: "graph/plain/plain.gen.go", Template: plainTemplate,
		Data: listedPlainObjects(data), GeneratedHeader: true, Packages: data.Config.Packages,
	})
}

// listedPlainObjects returns the plain objects that some field lists, and those within them.
func listedPlainObjects(data *codegen.Data) codegen.Objects {
	wanted := map[string]bool{}
	var want func(*codegen.Object)
	want = func(object *codegen.Object) {
		wanted[object.Name] = true
		for _, field := range object.Fields {
			if inner := data.Objects.ByName(field.Type.Name()); inner != nil {
				want(inner)
			}
		}
	}
	for _, object := range data.Objects {
		for _, field := range object.Fields {
			item := data.Objects.ByName(field.Type.Name())
			if list := field.TypeReference; item != nil && list.IsSlice() && list.Elem().IsPtr() && isPlain(data, item, nil) {
				want(item)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(data.Objects), func(o *codegen.Object) bool { return !wanted[o.Name] })
}

func isPlain(data *codegen.Data, object *codegen.Object, within []*codegen.Object) bool {
	if object.IsReserved() || len(object.Directives) > 0 || slices.Contains(within, object) {
		return false
	}
	return !slices.ContainsFunc(object.Fields, func(field *codegen.Field) bool {
		value := field.TypeReference
		switch {
		case field.IsResolver, len(field.Args) > 0, field.HasDirectives(), value.IsSlice():
			return true
		case field.IsMethod() && (field.MethodHasContext || !field.NoErr):
			return true
		case value.Definition.Kind == ast.Object:
			return !value.IsPtr() || !value.GQL.NonNull || !isPlain(data, data.Objects.ByName(value.Definition.Name), append(within, object))
		default:
			return value.Marshaler == nil || value.IsContext || value.HasEnumValues() || value.IsPtr() == value.GQL.NonNull
		}
	})
}
