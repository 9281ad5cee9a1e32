// Package stagetest runs detection's stages on a simulated scene, so that each
// stage's tests can inspect its findings, signals or events without wiring the
// stages together themselves.
//
// Frequencies named hz count from CenterHz.
package stagetest
