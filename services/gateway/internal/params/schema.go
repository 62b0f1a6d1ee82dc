// Package params derives a tool's input schema from a struct, and reads arguments into that struct as
// leniently as real clients need.
package params

import (
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes T within what every client accepts: one type each, and no references or unions.
// Fields without omitempty are required. Choices lists the values of the parameters that have a fixed set.
func Schema[T any](choices map[string][]string) *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(fmt.Sprintf("a tool's parameters cannot be described: %v", err))
	}
	simplify(schema)
	for name, values := range choices {
		for _, value := range values {
			schema.Properties[name].Enum = append(schema.Properties[name].Enum, value)
		}
	}
	return schema
}

func simplify(schema *jsonschema.Schema) {
	for _, kind := range schema.Types {
		if kind != "null" {
			schema.Type = kind
		}
	}
	schema.Types, schema.AdditionalProperties, schema.Minimum, schema.Maximum = nil, nil, nil, nil
	if schema.Items != nil {
		simplify(schema.Items)
	}
	for _, property := range schema.Properties {
		simplify(property)
	}
}
