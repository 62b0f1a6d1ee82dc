// Package onnx runs a sentence-embedding model on ONNX Runtime. It needs cgo.
package onnx
