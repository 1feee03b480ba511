package main

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/codegen/templates"
)

//go:embed plan.gotpl
var planTemplate string

// planPlugin writes, for each type of the schema, the function that plans a selection of it. See package plan.
type planPlugin struct{}

func (planPlugin) Name() string { return "plan" }

type planData struct {
	Objects    []*codegen.Object
	Interfaces map[string]*codegen.Interface
	Roots      map[string]*config.TypeReference // the types of the fields that gqlgen resolves, by their names
}

func (planPlugin) GenerateCode(data *codegen.Data) error {
	planned := planData{Interfaces: data.Interfaces, Roots: map[string]*config.TypeReference{}}
	for _, object := range data.Objects {
		for _, field := range object.Fields {
			switch {
			case isPlanned(object) && field.HasDirectives():
				return fmt.Errorf("%s.%s has a directive, which a plan would not run: check in its resolver instead", object.Name, field.Name)
			case object.Name == "Entity": // the Federation plugin's list of entity resolvers, which no operation can select
			case field.Name == "_entities", !isPlanned(object) && !field.Stream && isPlanned(data.Objects.ByName(field.Type.Name())):
				planned.Roots[field.Type.String()] = field.TypeReference
			}
		}
		if isPlanned(object) {
			planned.Objects = append(planned.Objects, object)
		}
	}
	return templates.Render(templates.Options{
		PackageName: "graph", Filename: "graph/plan.gen.go", Template: planTemplate, Data: planned, GeneratedHeader: true, Packages: data.Config.Packages,
		Funcs: template.FuncMap{"isResolved": isResolved, "appenderOf": appenderOf},
	})
}

// isPlanned leaves to gqlgen the roots, introspection, _Service, and mutations' payloads, each of which is one small object.
func isPlanned(object *codegen.Object) bool {
	return object != nil && !object.Root && !strings.HasPrefix(object.Name, "_") && !strings.HasSuffix(object.Name, "Payload")
}

func isResolved(field *codegen.Field) bool {
	return field.IsResolver || len(field.Args) > 0 || mayFail(field)
}

func mayFail(field *codegen.Field) bool {
	return field.IsMethod() && (field.MethodHasContext || !field.NoErr)
}

// appenders holds the functions that stand in for the commonest marshalers.
var appenders = map[string]string{
	"MarshalBoolean":   "plan.AppendBoolean",
	"MarshalInt":       "plan.AppendInt",
	"MarshalInt64":     "plan.AppendInt64",
	"MarshalString":    "plan.AppendString",
	"MarshalID":        "plan.AppendString",
	"MarshalNumericID": "model.AppendNumericID",
	"MarshalDateTime":  "model.AppendDateTime",

	"MarshalPublicJSON": "model.AppendPublicJSON",
}

// appenderOf returns the function that appends a scalar, if it has one and nil means null.
func appenderOf(value *config.TypeReference) string {
	if value.Marshaler == nil || value.IsSlice() || value.IsContext || value.HasEnumValues() || value.IsPtr() == value.GQL.NonNull {
		return ""
	}
	return appenders[value.Marshaler.Name()]
}
