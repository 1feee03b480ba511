package graphqlserver

import (
	"maps"
	"slices"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const maxValidationErrors = 10

// enoughErrors unwinds the validator's walk, which has no other way to stop.
type enoughErrors struct{}

// validationRules returns the standard rules, in a fixed order.
func validationRules(introspection bool) []validator.RuleFunc {
	set := rules.NewDefaultRules()
	// A suggestion for a value compares the whole string, of up to a megabyte, with every enum value.
	set.ReplaceRule(rules.ValuesOfCorrectTypeRule.Name, rules.ValuesOfCorrectTypeRuleWithoutSuggestions.RuleFunc)
	if !introspection { // the other suggestions would spell out a schema that is meant to be hidden
		set.ReplaceRule(rules.FieldsOnCorrectTypeRule.Name, rules.FieldsOnCorrectTypeRuleWithoutSuggestions.RuleFunc)
		set.ReplaceRule(rules.KnownArgumentNamesRule.Name, rules.KnownArgumentNamesRuleWithoutSuggestions.RuleFunc)
		set.ReplaceRule(rules.KnownTypeNamesRule.Name, rules.KnownTypeNamesRuleWithoutSuggestions.RuleFunc)
		set.ReplaceRule(rules.ScalarLeafsRule.Name, rules.ScalarLeafsRuleWithoutSuggestions.RuleFunc)
		set.AddRule("DisallowIntrospection", noIntrospection)
	}
	byName := set.GetInner()
	return core.Map(slices.Sorted(maps.Keys(byName)), func(name string) validator.RuleFunc { return byName[name] })
}

func noIntrospection(events *validator.Events, addError validator.AddErrFunc) {
	events.OnField(func(_ *validator.Walker, field *ast.Field) {
		if field.Name == "__schema" || field.Name == "__type" || field.Name == "_service" {
			addError(validator.Message("introspection is turned off on this server: use the output of `homefeed schema` instead"))
		}
	})
}

// validate applies the rules, beside whatever already listens to events, and returns the first few errors.
func validate(schema *ast.Schema, doc *ast.QueryDocument, rules []validator.RuleFunc, events *validator.Events) (errs gqlerror.List) {
	addError := func(options ...validator.ErrorOption) {
		err := &gqlerror.Error{}
		for _, option := range options {
			option(err)
		}
		errs = append(errs, coded(err, errcode.ValidationFailed))
		if len(errs) == maxValidationErrors {
			panic(enoughErrors{})
		}
	}
	for _, rule := range rules {
		rule(events, addError)
	}
	defer func() {
		if cause := recover(); cause != nil && cause != (enoughErrors{}) {
			panic(cause)
		}
	}()
	validator.Walk(schema, doc, events)
	return errs
}
