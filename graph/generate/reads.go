package main

import (
	_ "embed"

	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/templates"
)

//go:embed reads.gotpl
var readsTemplate string

// readsPlugin lists the fields below the root that can read the database or hold a whole text, so that the query cost cannot miss one.
type readsPlugin struct{}

func (readsPlugin) Name() string { return "reads" }

func (readsPlugin) GenerateCode(data *codegen.Data) error {
	var fields struct{ Resolvers, Methods, Texts []string }
	for _, object := range data.Objects {
		if object.Root || object.IsReserved() {
			continue
		}
		for _, field := range object.Fields {
			switch coordinate := object.Name + "." + field.Name; {
			case field.IsResolver:
				fields.Resolvers = append(fields.Resolvers, coordinate)
			case mayFail(field) && !field.MethodHasContext && field.Type.Name() == "String":
				fields.Texts = append(fields.Texts, coordinate)
			case mayFail(field):
				fields.Methods = append(fields.Methods, coordinate)
			}
		}
	}
	return templates.Render(templates.Options{
		PackageName: "graph", Filename: "graph/reads.gen.go", Template: readsTemplate,
		Data: fields, GeneratedHeader: true, Packages: data.Config.Packages,
	})
}
