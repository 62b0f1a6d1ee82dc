//go:build !cgo

package onnx

import "errors"

// Supported reports whether this build can run a model.
const Supported = false

var errNoCgo = errors.New("this binary was built without cgo")

// Model is never made in this build.
type Model struct{}

// LoadRuntime fails in this build.
func LoadRuntime(string) error { return errNoCgo }

// Load fails in this build.
func Load(string) (*Model, error) { return nil, errNoCgo }

// Embed fails in this build.
func (*Model) Embed([][]int32) ([][]float32, error) { return nil, errNoCgo }
