package library

import (
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
)

type authoring struct {
	mdbotv1.UnsafeAuthoringServiceServer
	*Service
}

// Authoring is the service under its contract for templates, memory and files.
func (s *Service) Authoring() mdbotv1.AuthoringServiceServer { return authoring{Service: s} }
